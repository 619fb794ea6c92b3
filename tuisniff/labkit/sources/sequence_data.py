"""The data of the pooling lab's two sources: a list of words, or a running text.

A user's file is kept in the data as "text", so that it can be given another *reading*: as a "list", as
running "text" or as "tokens". A list's data has its "words". Any other has its "symbols", which are indices
into its "alphabet". Each source is handed only its own kind.
"""

from mimetypes import guess_type
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import bundled
from tuisniff.core.parameters import Parameter, Settings, Size
from tuisniff.core.state import State, frozen
from tuisniff.stimuli import texts
from tuisniff.stimuli.reading import naming_in_errors
from tuisniff.stimuli.sequences import BITS, GAP, WORDS, split_words

SPARE_WORDS = ("planet", "garden", "violin", "harbour")  # for `use_first` to bring in
FEW_NUMBERS = 20  # a text of more different numbers than this, and nothing else, is probably a time series
EXAMPLES = {"text": "story", "tokens": "tune"}  # what each reading opens in place of the built-in words

READING = Parameter(
    "reading",
    "list",
    "Words dealt at random; running text, a letter at a time; or tokens such as notes",
    choices=texts.READINGS,
    rebuilds=True,
    formerly="list",
)
SPACES = Parameter("spaces", True, "Whether the learner is shown the spaces", rebuilds=True, formerly=True)


def library() -> list[Path]:
    return sorted(bundled("texts").glob("*.txt"))


def reading_of(data: State) -> str:
    return data.get("reading", "list")


def read(path: Path | None, size: Size | None) -> tuple[State, Settings]:
    """Return a text in the reading that suits it, or else the built-in words, as data with its settings."""
    if size is not None:
        raise UserError("words have no size; try --set columns=N for larger layers")
    if path is None:
        return _no_drawings() | {"words": GAP.join(WORDS + SPARE_WORDS), "label": ""}, {"reading": "list"}
    if path.is_dir() or (guess_type(path)[0] or "").startswith(("image", "audio")):
        what = f"the folder {path.name}; choose a file in it" if path.is_dir() else path.name
        raise UserError(f"this lab takes a text of words or a table of a time series, not {what}")
    text = texts.load_text(path)
    if _is_series(text):
        raise UserError(
            f"{path.name} holds only numbers; if it is a time series, put each on a line of its own"
        )
    reading = texts.likely_reading(text)
    with naming_in_errors(path):
        data = _as_data(text, reading, printable(path.stem))
    is_story = path == _example("text")  # it is there to show the spaces coming back
    return data, {"reading": reading} | ({"spaces": False} if is_story else {})


def reread(data: State, settings: Settings) -> tuple[State, Settings]:
    """Return the data in the reading that the settings ask for, and the settings with that reading.

    The built-in words give way to an example, if they are to be read otherwise or without their spaces.
    """
    given = {name.strip().lower(): value for name, value in settings.items()}
    is_built_in = not data["label"] and "text" not in data
    wants_story = is_built_in and not SPACES.parse(given.get("spaces", True))
    reading = READING.parse(given.get("reading", reading_of(data)))
    if wants_story and reading == "list":
        reading = "text"
    if reading == reading_of(data):
        return data, settings
    if is_built_in:
        data, suited = read(_example(reading), None)
        return data, suited | given | {"reading": reading}
    if "text" not in data:
        raise UserError("these words were saved without their text; press ‹p› and open the file again")
    with naming_in_errors(data["label"]):
        return _as_data(data["text"].tobytes().decode(errors="replace"), reading, data["label"]), given


def require_reading(data: State, settings: Settings) -> None:
    """Refuse settings that ask for another reading than the data has."""
    if settings["reading"] != reading_of(data):
        raise UserError("another reading needs a run of its own; start one with --set reading=")


def _example(reading: str) -> Path:
    return bundled("texts") / f"{EXAMPLES[reading]}.txt"


def _as_data(text: str, reading: str, label: str) -> State:
    data: State = {"text": np.frombuffer(text.encode(), np.uint8), "label": label}
    if reading != "text":
        text = texts.items_of(text)
    if reading == "list":
        return data | _no_drawings() | {"words": GAP.join(split_words(text))}
    symbols, alphabet = texts.spell(text, reading)
    return data | {"reading": reading, "symbols": frozen(symbols), "alphabet": GAP.join(alphabet[1:])}


def _no_drawings() -> State:
    return {"drawn": "", "drawings": frozen(np.zeros((0, BITS), bool))}


def _is_series(text: str) -> bool:
    """Whether it is many different numbers and nothing else. A few, used over and over, are tokens."""
    tokens = texts.split_tokens(text[: texts.SAMPLE])
    different = set(tokens)
    are_numbers = all(token.lstrip("+-").replace(".", "", 1).isdecimal() for token in different)
    return are_numbers and len(different) > max(FEW_NUMBERS, len(tokens) // 4)
