"""Loads and runs rules and models, which are files of plain numpy. See docs/reference/rules.md.

A rule says how one of tuisniff's learners learns. A model is a whole learner of the user's own.
"""
