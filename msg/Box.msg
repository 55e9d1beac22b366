# A rectangle in the camera's pixels, from the image's top left corner.
float32 x1  # left
float32 y1  # top
float32 x2  # right
float32 y2  # bottom
