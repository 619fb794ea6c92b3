"""The learners. Each takes arrays and returns arrays, and sees no data files, no labels and no clock."""
