"""The bank lab, from *Pattern Sniffer*: neurons compete to learn patterns or points.

A bank is a group of neurons that compete for each input. *Pattern Sniffer* is the article that describes it.
"""
