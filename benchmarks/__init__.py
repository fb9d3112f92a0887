"""Measurements of the course. Each module that has a `Run:` line is a command."""
