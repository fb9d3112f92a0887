"""Run students' code in confined child processes. A child loads nothing else of `autograder`."""
