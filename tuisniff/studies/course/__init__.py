"""A course: a folder of missions that a lecturer hands out to a class, and whose hand-ins they then mark.

See docs/tutorials/teaching-a-class.md.
"""
