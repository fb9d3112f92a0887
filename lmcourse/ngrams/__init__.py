"""The fast tables behind `NGramLM`. To learn the idea, read `lmcourse.markov`."""
