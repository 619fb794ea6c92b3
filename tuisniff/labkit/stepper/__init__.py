"""The page of Why? (the screen that explains a learning step) that steps through the rule's code."""
