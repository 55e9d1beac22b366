"""Readers of labelled data, for evaluation and training."""
