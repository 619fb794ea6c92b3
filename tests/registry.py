"""A bare lab's view and facts, which only the registry knows."""

from tuisniff.labkit.view import Look
from tuisniff.labs import LABS


def entry_of(lab):
    return next(entry for entry in LABS.values() if entry.lab.endswith(f":{type(lab).__name__}"))


def view_of(lab, look=None, *size):
    return entry_of(lab).view_class(lab, look or Look(), *size)


def read_fact(lab, fact, arguments):
    return entry_of(lab).read_fact(lab, fact, arguments)
