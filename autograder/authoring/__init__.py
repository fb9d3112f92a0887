"""From the masters to a course folder, and to what students get."""
