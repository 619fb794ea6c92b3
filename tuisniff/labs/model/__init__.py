"""The model lab, which runs a whole network that a user has written in one file, as a `Model` class."""
