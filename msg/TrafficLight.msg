# One signal head as perception saw it. Drive by Decision, not by this.
uint8 UNKNOWN=0
uint8 RED=1
uint8 YELLOW=2
uint8 GREEN=3
uint8 OFF=5
uint8 PEDESTRIAN=6
uint8 NOT_A_LIGHT=7

Box box              # the housing, or at night its glow
float32 score        # 0 to 1, how sure both networks are that it is there
uint32 track         # the same from frame to frame; starts at 1
uint8 color          # by the colour model; red with anything else is RED
float32 confidence   # 0 to 1, in that colour
Lamp[] lamps         # every lit lamp, by the colour model
uint8 scene_color    # by the scene network: RED, YELLOW or GREEN
float32 scene_green  # 0 to 1, the scene network's confidence that a green lamp is lit
bool green_vetoed    # the lamp check clearly contradicts this head's green lamp
bool nearest         # a vehicle head that faces the camera at the nearest junction
bool governs         # nearest, and with a lamp for going straight on
int64 group -1       # the group of the map region that holds it, or -1
