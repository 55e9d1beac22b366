cmake_minimum_required(VERSION 3.16)
project(autoware_perception_msgs)
set(dependencies builtin_interfaces)
include(../interfaces.cmake)
