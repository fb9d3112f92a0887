"""What is known of each grade: results, marks, and the score that follows."""
