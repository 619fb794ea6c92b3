"""The bank lab, from *Pattern Sniffer*: neurons compete to learn patterns or points."""
