"""Measures and paints a bank (a group of neurons that compete for each input), for any lab with one."""
