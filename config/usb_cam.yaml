# usb_cam or v4l2_camera: yuv422_yuy2 or rgb8, reliable.
/**:
  ros__parameters:
    image_topic: /image_raw
