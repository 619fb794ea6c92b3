"""The base classes that rule files extend, and what each kind of rule is given.

A rule is a short numpy class, built in or written by a user, that says how one kind of network responds and
learns.
"""
