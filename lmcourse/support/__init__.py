"""Files, settings and locations: what the commands need, and no student has to read."""
