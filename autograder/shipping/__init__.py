"""The zips that leave the instructor's machine: the handout, and Gradescope's autograder."""
