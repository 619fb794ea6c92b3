"""Dialogs. They are imported when the first one opens, to keep them out of the first frame's way."""

from tuisniff.ui.dialogs.basic import Menu, Prompt
from tuisniff.ui.dialogs.help import CommandSearch, Help
from tuisniff.ui.dialogs.picker import FilePicker
from tuisniff.ui.dialogs.saves import SaveBrowser

__all__ = ["CommandSearch", "FilePicker", "Help", "Menu", "Prompt", "SaveBrowser"]
