cmake_minimum_required(VERSION 3.16)
project(traffic_perception)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES builtin_interfaces std_msgs)

# rosidl owns the Python package and its top __init__.py, so our code is installed beside what it generates.
ament_get_python_install_dir(python_dir)
set(code ${python_dir}/${PROJECT_NAME})
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_NAME}/[a-z]*.py)
install(FILES ${modules} DESTINATION ${code})
foreach(folder camera vision safety datasets replay evaluation sim training ros cli)
  install(DIRECTORY ${PROJECT_NAME}/${folder} DESTINATION ${code} PATTERN __pycache__ EXCLUDE)
endforeach()
install(DIRECTORY models config DESTINATION ${code})
install(DIRECTORY msg/ DESTINATION ${code}/msg_definitions)

file(GLOB executables CONFIGURE_DEPENDS scripts/*)
install(PROGRAMS ${executables} DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/traffic-perception DESTINATION bin)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  find_package(launch_testing_ament_cmake QUIET)
  if(launch_testing_ament_cmake_FOUND)
    add_launch_test(test/launch_files/graph_launch_test.py TIMEOUT 600)
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
