"""The translator that users hold, and the training that makes one."""
