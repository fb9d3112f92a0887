"""Who is in the class, what each handed in, and when it was due."""
