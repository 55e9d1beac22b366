cmake_minimum_required(VERSION 3.16)
project(tier4_perception_msgs)
set(dependencies sensor_msgs std_msgs)
include(../interfaces.cmake)
