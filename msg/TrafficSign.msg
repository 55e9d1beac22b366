# One sign, named by a vote over the frames of its track.
Box box                    # the plate
float32 score              # 0 to 1, the detector's
uint32 track               # the same from frame to frame; starts at 1
string label               # such as "stop" or "speed_limit_50"; "other" for a sign that the model does not know
float32 confidence         # 0 to 1, in that label
int16 gtsrb_class -1       # 0 to 42, or -1 for a sign that GTSRB lacks
uint16 speed_limit         # the number on a speed limit sign, in the country's unit; otherwise 0
string[] top_labels        # the five likeliest labels, best first
float32[] top_confidences  # one for each of top_labels
