"""nbgrader's commands and buttons, made to do what `lmgrade` does."""
