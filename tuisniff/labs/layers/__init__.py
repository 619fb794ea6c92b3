"""The layers lab, in which neurons watch a movie and each learns to guess a spot that it cannot see."""
