# What one frame's lights say to a vehicle going straight on. Unconfirmed: drive by Decision.
uint8 UNKNOWN=0
uint8 RED=1
uint8 YELLOW=2
uint8 GREEN=3
uint8 NONE=4

uint8 HEALTH_UNKNOWN=0
uint8 HEALTH_OK=1
uint8 HEALTH_COVERED=2
uint8 HEALTH_BLINDED=3
uint8 HEALTH_MONOCHROME=4
uint8 HEALTH_FROZEN=5
uint8 HEALTH_BAD_FRAME=6
uint8 HEALTH_MODEL_FAULT=7

std_msgs/Header header  # the image's
uint8 color             # NONE if no head governs; UNKNOWN if the frame cannot tell
float32 confidence      # 0 to 1, in that colour
uint8 health            # one of HEALTH_*
