"""Turns arrays into coloured terminal cells, for the screen and for exports alike."""
