"""The page of Why? (the screen that explains a learning step) that steps through the rule's code.

A loop is shown for three turns, and the rest are summed up as one. A method that the rule calls several times
is entered only the first time. An array of over 128 MB is not kept, and a step is followed for at most 2,000
lines.
"""
