"""The heavy, general operations that rules are written over. None knows which rule calls it.

A rule is a short numpy class, built in or written by a user, that says how a network responds and learns.
These operations, its primitives, check their arguments and do the slow work in kernels: functions that numba
compiles.
"""
