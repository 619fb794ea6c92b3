"""The parts that every lab is made from.

A lab is one experiment that the user can watch. It has a source, which chooses the inputs; a learner, which
learns from them; a view, which draws both; and an entry in the registry of labs.
"""
