"""Sources: the objects that choose what a learner is shown now, and what comes next."""
