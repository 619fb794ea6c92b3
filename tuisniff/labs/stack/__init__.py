"""The stack lab: a lower bank learns patterns, and an upper bank learns their sequences."""
