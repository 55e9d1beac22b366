"""Scores for drives and data sets, and the report that shows them."""
