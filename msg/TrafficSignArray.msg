# The signs in one frame.
std_msgs/Header header  # the image's
TrafficSign[] signs     # by falling score
