<?xml version="1.0"?>
<package format="3">
  <name>tier4_perception_msgs</name>
  <version>0.0.0</version>
  <description>For tests: the few types that we use, with the same type hashes as upstream.</description>
  <maintainer email="maintainers@example.org">The traffic_perception maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
