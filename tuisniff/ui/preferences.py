"""Reads and writes the config file: looks, bandwidth and keys. See docs/reference/terminals.md.

The bandwidth limits how many bytes a second are sent to the terminal. With `auto`, that is measured.
"""

import os
import re
from math import inf
from pathlib import Path
from typing import Any, Literal

import msgspec
from platformdirs import user_config_path

from tuisniff.core.errors import UserError, explain_invalid
from tuisniff.core.files import atomic_write, home, locked, shorten

THEMES = ("dark", "light")
COLOURS = ("auto", "truecolor", "256", "16", "none")
GLYPHS = ("auto", "blocks", "ascii")
BANDWIDTH = re.compile(r"(?P<number>\d{1,12}(?:\.\d+)?) ?(?P<prefix>[km]?)b?(?:/s)?")
PREFIXES = {"": 1, "k": 1e3, "m": 1e6}
LEAST_BANDWIDTH = 1000  # bytes a second


class Preferences(msgspec.Struct, forbid_unknown_fields=True):
    """The config file's settings. Making one checks them, and puts the choices in lower case."""

    theme: str = "dark"
    colours: Any = "auto"  # it may be typed as a number
    glyphs: str = "auto"
    bandwidth: Any = "auto"
    keys: dict[str, str | list[str]] = {}  # the user's keys, by the name of the action

    def __post_init__(self) -> None:
        for name, choices in ("theme", THEMES), ("colours", COLOURS), ("glyphs", GLYPHS):
            value = str(getattr(self, name)).strip().lower()
            if value not in choices:
                raise UserError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
            setattr(self, name, value)
        parse_bandwidth(self.bandwidth)

    @property
    def rate(self) -> float | None:
        """The bandwidth in bytes a second, or None for `auto`."""
        return parse_bandwidth(self.bandwidth)


def parse_bandwidth(given: object) -> float | None:
    """Return a setting such as `30k` or `unlimited` in bytes a second, or None for `auto`."""
    text = str(given).strip().lower()
    if text == "auto":
        return None
    if text == "unlimited":
        return inf
    if match := BANDWIDTH.fullmatch(text):
        rate = float(match["number"]) * PREFIXES[match["prefix"]]
        if not match["prefix"] and rate < LEAST_BANDWIDTH:  # no link is so slow, so it must be in kB/s
            rate *= PREFIXES["k"]
        if rate >= LEAST_BANDWIDTH:
            return rate
    raise UserError(f"bandwidth is auto, unlimited, or bytes a second from 1k up, such as 30k; not {text!r}")


def config_path() -> Path:
    """Return the path of config.toml: in $TUISNIFF_HOME if that is set, or else in the usual folder."""
    folder = home() if os.environ.get("TUISNIFF_HOME") else user_config_path("tuisniff", appauthor=False)
    return folder / "config.toml"


def _read_if_any(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig") if path.is_file() else ""


def read_preferences(**overrides: str | None) -> Preferences:
    """Return the config file's preferences, with any of `overrides` that is not None in their place."""
    path = config_path()
    try:
        text = _read_if_any(path)
        saved = msgspec.toml.decode(text, type=Preferences) if text else Preferences()
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UserError(f"{shorten(path)}: {explain_invalid(error)}") from None
    given: dict[str, Any] = {name: value for name, value in overrides.items() if value is not None}
    return Preferences(**msgspec.structs.asdict(saved) | given)


def remember(name: Literal["theme", "colours", "glyphs"], value: str) -> None:
    """Change one line of the file, and keep the user's comments and layout."""
    import tomlkit

    path = config_path()
    with locked(path):
        try:
            document = tomlkit.parse(_read_if_any(path))
        except ValueError as error:
            raise UserError(f"{shorten(path)}: {error}") from None
        document[name] = value
        with atomic_write(path) as file:
            file.write(tomlkit.dumps(document).encode())
