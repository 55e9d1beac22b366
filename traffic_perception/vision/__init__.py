"""The three networks, the lamp check and tracking."""
