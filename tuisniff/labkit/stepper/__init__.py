"""The stage of Why? that goes through a rule's own code, a line at a time."""
