# The arbiter's word. Anything but GREEN and NONE means: stop at the stop line, unless already past it.
# NONE is not permission: a vehicle that stopped for a light leaves only on GREEN.
uint8 UNKNOWN=0
uint8 RED=1
uint8 YELLOW=2
uint8 GREEN=3
uint8 NONE=4

std_msgs/Header header               # the newest image's; empty before the first
builtin_interfaces/Time decided_at   # by the arbiter's clock
builtin_interfaces/Time valid_until  # after this, treat the decision as UNKNOWN
uint8 color                          # the decision
uint8 proposed                       # what the newest frame alone suggested
string reason                        # why, as a code from docs/safety.md
bool flashing                        # the RED or YELLOW is flashing
uint8 direction                      # what was decided for: Lamp.LEFT, Lamp.RIGHT or Lamp.STRAIGHT
uint32 track                         # the head whose GREEN was confirmed; otherwise 0
uint8 lamp                           # its lamp: Lamp.CIRCLE or an arrow; otherwise 0
string camera                        # with several cameras, the one that the decision rests on
