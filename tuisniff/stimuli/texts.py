"""Reads a user's text as a sequence of symbols, and tells what kind of text it is.

There are three *readings*. A "list" is of words, which are dealt at random. Running "text" is played in
order, a character to a symbol. In "tokens", each item between spaces is one symbol, such as a note. Symbol 0
is always the space between words or, for tokens, the end of a line.
"""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import open_text
from tuisniff.stimuli.sequences import GAP, MAX_WORDS

READINGS = ("list", "text", "tokens")
SPACE = 0
MAX_SYMBOLS = 5_000_000
MAX_CHARACTERS = 4 * MAX_SYMBOLS  # in the file, with its punctuation and its spaces
MAX_ALPHABET = 20_000  # different symbols
MAX_TOKEN = 20  # characters
SAMPLE = 200_000  # the characters that show what kind of text it is
FEW_TOKENS = 500  # different ones, in a file that is taken for tokens
WORD_LENGTH = 30  # characters, above which a line is not taken for a word
WIDE_WORD_LENGTH = 4  # the same, in a script such as Chinese
ZERO_WIDTH_SPACE = "\u200b"  # it parts the words of some scripts that show no spaces

_TOKEN = re.compile(r"[^\s,;]+")
_SENTENCE_MARK = re.compile(r"[!?。！？，、；：।]|\.$")
_COMMENT = re.compile(r"^#+ .*[^\W\d]{3}.*", re.MULTILINE)  # unlike a line of tokens that starts with #
_BULLET = re.compile(r"^[ \t]*([-*•]|\d{1,5}[.)])[ \t]+(?=[^\W\d]{2})", re.MULTILINE)
_NOTE_AND_DASH = re.compile(r"\b([A-G][#b♯♭]?\d)[-–](?=[A-G][#b♯♭]?\d)")
_GUTENBERG_START = re.compile(r"^\*{3} ?START OF TH(E|IS) PROJECT GUTENBERG[^*]{0,500}\*{3}", re.MULTILINE)
_GUTENBERG_END = re.compile(
    r"^(\*{3} ?END OF TH(E|IS) PROJECT GUTENBERG|End of (the )?Project Gutenberg)", re.MULTILINE
)


class Spelling(NamedTuple):
    """A text as symbols. It ends with a space, and has no two in a row."""

    symbols: np.ndarray  # uint16, each an index into `alphabet`
    alphabet: tuple[str, ...]  # the space, and then the others in order


def load_text(path: str | Path) -> str:
    """Read a text file, less the header and the licence that Project Gutenberg puts around a book."""
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise _too_long()
        if "\0" in text:
            raise UserError("it holds control characters; use plain text, saved as UTF-8")
    if start := _GUTENBERG_START.search(text):
        text = text[start.end() :]
    if end := _GUTENBERG_END.search(text):
        text = text[: end.start()]
    return unicodedata.normalize("NFC", text)


def likely_reading(text: str) -> str:
    """Return the one of `READINGS` that suits a text."""
    return _reading_of(_bare_items(text[:SAMPLE]))


def items_of(text: str) -> str:
    """Return a list or a tune without its title, comments and bullets. Prose is returned as it is."""
    return text if likely_reading(text) == "text" else _bare_items(text)


def _bare_items(text: str) -> str:
    text = _NOTE_AND_DASH.sub(r"\1 ", _BULLET.sub("", _COMMENT.sub("", text))).lstrip()
    first, _, rest = text.partition("\n")
    return rest if _is_title(first, rest[:SAMPLE]) else text


def _is_title(line: str, rest: str) -> bool:
    """Whether a first line is words that are unlike the items after it."""
    words = line.split()
    if not rest.strip() or not any(len(word) > 3 and word.rstrip(":").isalpha() for word in words):
        return False
    reading = _reading_of(rest)
    if reading == "tokens":
        return not set(_TOKEN.findall(line)) <= set(_TOKEN.findall(rest))
    is_set_apart = not rest.partition("\n")[0].strip() and len(words) > 1 and "," not in line
    return reading == "list" and (is_set_apart or line.rstrip().endswith(":"))


def _reading_of(sample: str) -> str:
    tokens = _TOKEN.findall(sample)
    if not tokens:
        return "list"  # which says best what is missing
    is_list = _has_a_word_to_a_line(sample)
    different = len(set(tokens))
    repeats = different <= 0.8 * len(tokens)
    are_short = sum(map(_is_short_token, tokens)) >= 0.8 * len(tokens)
    are_letters = max(map(len, tokens)) == 1  # one letter is no word
    if are_short and different <= FEW_TOKENS and (repeats or are_letters or not is_list):
        return "tokens"
    return "list" if is_list and different <= MAX_WORDS else "text"


def _is_short_token(token: str) -> bool:
    """Whether it looks like a note or a code, such as `do`, `F#4` or `Bbm7`, and not like a word."""
    if not token.replace("♯", "#").replace("♭", "b").isascii():
        return len(token) == 1 and not token.isalpha()
    has_sign = any(character.isdigit() or character in "#♯♭" for character in token)
    return len(token) <= 2 or token.lower() == "sol" or (has_sign and len(token) <= 6)


def _has_a_word_to_a_line(text: str) -> bool:
    """Whether most lines, or most items between commas, are single words."""
    items = [item.strip() for item in re.split(r"[\n,;\t]", text) if item.strip()]
    words = [item for item in items if len(item.split()) == 1 and not _SENTENCE_MARK.search(item)]
    if 3 * len(words) < 2 * len(items):
        return False
    is_wide = unicodedata.east_asian_width(words[0][0]) == "W"
    return median(map(len, words)) <= (WIDE_WORD_LENGTH if is_wide else WORD_LENGTH)


def spell(text: str, reading: str) -> Spelling:
    """Turn a text into symbols, as running "text" or as "tokens"."""
    spelling = _spell_tokens(text) if reading == "tokens" else _spell_characters(text)
    if len(spelling.symbols) > MAX_SYMBOLS + 1:
        raise _too_long()
    if np.count_nonzero(spelling.symbols) < 2:
        raise UserError("there are not two letters to read; write some")
    return spelling


def plain(text: str) -> str:
    """Return a text in lower case, with one space for each run of anything but letters, marks and digits."""
    text = unicodedata.normalize("NFC", text.lower())
    replacements: dict[int, str | None] = {}
    for character in set(text):
        category = unicodedata.category(character)
        if category == "Cf" and character != ZERO_WIDTH_SPACE:  # such as a soft hyphen, inside a word
            replacements[ord(character)] = None
        elif category[0] not in "LMN":
            replacements[ord(character)] = GAP
    return re.sub(" {2,}", GAP, text.translate(replacements))


def _spell_characters(text: str) -> Spelling:
    characters = plain(text).strip() + GAP
    alphabet = _checked(sorted(set(characters)))  # the space comes before every letter and digit
    numbers = np.zeros(ord(alphabet[-1]) + 1, np.uint16)
    numbers[list(map(ord, alphabet))] = np.arange(len(alphabet))
    return Spelling(numbers[np.frombuffer(characters.encode("utf-32-le"), "<u4")], alphabet)


def split_tokens(line: str) -> list[str]:
    return _TOKEN.findall(line)


def _spell_tokens(text: str) -> Spelling:
    tokens = []
    for line in text.split("\n"):
        if on_line := split_tokens(line):
            tokens += [*on_line, GAP]
    if 2 * tokens.count(GAP) == len(tokens):  # with one to a line, the ends of lines say nothing
        tokens = [*tokens[::2], GAP]
    alphabet = _checked([GAP, *sorted(set(tokens) - {GAP})])
    for token in alphabet:
        if len(token) > MAX_TOKEN or not token.isprintable():
            raise UserError(f"a token is at most {MAX_TOKEN} printable characters, unlike {token[:30]!r}")
    numbers = {token: number for number, token in enumerate(alphabet)}
    return Spelling(np.fromiter(map(numbers.get, tokens), np.uint16, len(tokens)), alphabet)


def _checked(alphabet: Sequence[str]) -> tuple[str, ...]:
    if len(alphabet) > MAX_ALPHABET:
        raise UserError(f"there are over {MAX_ALPHABET:,} different symbols; use a shorter text")
    return tuple(alphabet)


def _too_long() -> UserError:
    return UserError(f"it has over {MAX_SYMBOLS:,} symbols; use a shorter text")
