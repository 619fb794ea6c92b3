"""Weights that all places share, and contests between the features at each place."""
