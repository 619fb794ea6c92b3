"""The interactive terminal app. This is the only package of tuisniff that imports Textual."""
