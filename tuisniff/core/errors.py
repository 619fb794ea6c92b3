"""Mistakes that users can mend, and how they are put into words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_TYPES_IN_WORDS = {  # by the names that msgspec gives them
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
    "null": "nothing",
}


class UserError(ValueError):
    """Bad input. The message names the cause and, where there is one, the cure."""


FAILURES = (UserError, OSError, MemoryError)  # after any of these, the program can go on


def explain(error: BaseException) -> str:
    """Describe one of `FAILURES` in a printable line."""
    if isinstance(error, MemoryError):
        return "there is not enough memory for that; try a smaller size, less data or a lower --memory"
    if isinstance(error, OSError) and error.strerror:
        return printable(f"{error.strerror}: {error.filename}" if error.filename else error.strerror)
    return printable(str(error))


# What can be raised while a damaged or forged save (a log of commands, or a learner's state) is loaded.
BAD_DATA_ERRORS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


@contextmanager
def refusing_bad_data(what: str) -> Iterator[None]:
    """Turn an error from damaged data into a `UserError` whose message starts with `what`."""
    try:
        yield
    except UserError as error:
        if type(error) is not UserError:  # a subclass carries data, which a caller needs
            raise
        raise UserError(f"{what}: {error}") from error
    except KeyError as error:
        raise UserError(f"{what}: {error} is missing") from error
    except BAD_DATA_ERRORS as error:
        raise UserError(f"{what}: its parts do not fit together") from error


def explain_invalid(error: Exception) -> str:
    """Reword msgspec's error about a file, without its notation for types and places."""
    complaint, _, path = str(error).partition(" - at `$.")
    complaint = re.sub(r"`([a-z |]+)`", _types_in_words, complaint)
    complaint = complaint.replace("Object missing required field", "it lacks")
    complaint = complaint.replace("Object contains unknown field", "there is no such key as")
    complaint = complaint[:1].lower() + complaint[1:].replace("`", "")
    place = _path_in_words(path.rstrip("`"))
    return printable(f"in {place}: {complaint}" if place else complaint)


def _types_in_words(match: re.Match[str]) -> str:
    """Turn a match of `int | null` into "a whole number or nothing"."""
    return " or ".join(_TYPES_IN_WORDS.get(name, name) for name in match[1].split(" | "))


def _path_in_words(path: str) -> str:
    """Turn `goals[0].text` into "goals 1, text"."""
    counted_from_one = re.sub(r"\[(\d+)]", lambda index: f" {int(index[1]) + 1}", path)
    return counted_from_one.replace(".", ", ")


def printable(text: str) -> str:
    """Replace with a space each character that a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)
