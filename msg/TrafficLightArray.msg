# The signal heads in one frame.
uint8 MAP_UNUSED=0
uint8 MAP_FRESH=1
uint8 MAP_STALE=2

std_msgs/Header header  # the image's
uint32 width            # of the image, in pixels; 0 if it could not be read
uint32 height           # likewise
TrafficLight[] lights   # in no particular order
uint8 map               # one of MAP_*: whether regions chose the governing heads
int64[] groups          # the groups that those regions expect in this frame, the governing one first
