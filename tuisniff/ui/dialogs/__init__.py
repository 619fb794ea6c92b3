"""Dialogs. They are imported only when the first one opens, so that the app starts sooner."""

from tuisniff.ui.dialogs.basic import Menu, Prompt
from tuisniff.ui.dialogs.help import CommandSearch, Help
from tuisniff.ui.dialogs.picker import FilePicker
from tuisniff.ui.dialogs.saves import SaveBrowser

__all__ = ["CommandSearch", "FilePicker", "Help", "Menu", "Prompt", "SaveBrowser"]
