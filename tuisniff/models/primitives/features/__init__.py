"""The heavy operations of the feature hierarchy, which is a stack of convolutional layers.

They are the weights that all positions of a frame share, and the contests that choose one feature (a filter)
at each position.
"""
