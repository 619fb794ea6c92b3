"""The scorecard, which puts every learning rule of a lab (one kind of learner) through the same tasks."""
