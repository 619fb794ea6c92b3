"""The orientation sheet lab, in which a grid of nodes that is shown lines grows a map of their angles."""
