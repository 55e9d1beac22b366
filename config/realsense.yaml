# realsense2_camera's colour stream: rgb8, reliable.
/**:
  ros__parameters:
    image_topic: /camera/camera/color/image_raw
