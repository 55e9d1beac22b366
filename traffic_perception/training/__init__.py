"""Data, networks and recipes that make the models. The only importer of torch."""
