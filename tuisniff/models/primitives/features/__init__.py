"""The primitives of the feature hierarchy: weights that all places share, and contests between features."""
