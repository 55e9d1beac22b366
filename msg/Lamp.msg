# One lit lamp of a signal head.
uint8 UNKNOWN=0
uint8 RED=1
uint8 YELLOW=2
uint8 GREEN=3

uint8 CIRCLE=1
uint8 LEFT=2
uint8 RIGHT=3
uint8 STRAIGHT=4

uint8 color         # RED, YELLOW or GREEN
uint8 shape         # CIRCLE, or the arrow LEFT, RIGHT or STRAIGHT
float32 confidence  # 0 to 1, in this colour with this shape
