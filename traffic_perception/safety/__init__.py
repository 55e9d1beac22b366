"""The arbiter, which has the last word on green."""
