"""The pages that people read after grading: each student's feedback, and the class report."""
