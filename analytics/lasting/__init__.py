"""Strategies that last across levels: one hidden Markov model over each student's attempts."""
