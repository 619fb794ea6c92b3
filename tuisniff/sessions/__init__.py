"""A lab with its history: the command log, snapshots, rewind and save files.

A lab is one experiment: a learner, its source of inputs and its measures. A session is a lab with all that
the user did to it. `session.py` has the main class.
"""
