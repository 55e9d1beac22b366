"""Bags, videos and folders in; records and figures out."""
