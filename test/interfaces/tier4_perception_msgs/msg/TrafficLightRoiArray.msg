std_msgs/Header header
TrafficLightRoi[] rois
