"""ROS 2 nodes. The only importer of rclpy."""
