"""From a camera's bytes to BGR frames, and whether those frames can be trusted."""
