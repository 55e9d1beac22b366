# Where a map expects one signal head.
Box box      # generous enough to hold the whole head despite errors of pose
int64 group  # the same for all heads that give one signal, such as a Lanelet2 regulatory element; 0 is fine for one
