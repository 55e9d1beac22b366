# zed_wrapper's rectified image: bgra8, reliable.
/**:
  ros__parameters:
    image_topic: /zed/zed_node/rgb/color/rect/image
