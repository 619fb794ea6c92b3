"""The stack lab: a lower bank learns patterns, and an upper bank learns their sequences.

A bank is a group of neurons that compete for each input.
"""
