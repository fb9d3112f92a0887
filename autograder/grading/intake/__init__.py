"""Find a student's answers in whatever was handed in. Nothing here runs them."""
