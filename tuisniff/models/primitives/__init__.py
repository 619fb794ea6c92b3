"""The heavy, general operations that rules are written over. None knows which rule calls it."""
