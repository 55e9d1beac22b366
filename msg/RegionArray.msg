# A hint for perception, to be repeated at least once a second. An empty array says that no light is expected.
std_msgs/Header header  # of the image that the regions were projected for
Region[] regions        # the first one's group governs the decision
