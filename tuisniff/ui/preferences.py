"""The config file: looks, bandwidth and keys. See docs/reference/terminals.md."""

import os
import re
from math import inf
from pathlib import Path
from typing import Any, Literal

import msgspec
from platformdirs import user_config_path

from tuisniff.core.errors import UserError, plainly
from tuisniff.core.files import atomic_write, home, locked, shorten

THEMES = ("dark", "light")
COLOURS = ("auto", "truecolor", "256", "16", "none")
GLYPHS = ("auto", "blocks", "ascii")


class Preferences(msgspec.Struct, forbid_unknown_fields=True):
    theme: str = "dark"
    colours: Any = "auto"  # it may be typed as a number
    glyphs: str = "auto"
    bandwidth: Any = "auto"
    keys: dict[str, str | list[str]] = {}

    def __post_init__(self) -> None:
        for name, choices in ("theme", THEMES), ("colours", COLOURS), ("glyphs", GLYPHS):
            setattr(self, name, str(getattr(self, name)).strip().lower())
            if getattr(self, name) not in choices:
                raise UserError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        parse_bandwidth(self.bandwidth)

    @property
    def rate(self) -> float | None:
        return parse_bandwidth(self.bandwidth)


def parse_bandwidth(given: object) -> float | None:
    """Bytes a second, or None for `auto`. No link is below 1 kB/s, so a small bare number is in kB/s."""
    text = str(given).strip().lower()
    if text in ("auto", "unlimited"):
        return None if text == "auto" else inf
    if match := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([km]?)b?(?:/s)?", text):
        number = float(match[1])
        rate = number * {"k": 1e3, "m": 1e6, "": 1e3 if number < 1000 else 1}[match[2]]
        if rate >= 1000:
            return rate
    raise UserError(f"bandwidth is auto, unlimited, or bytes a second from 1k up, such as 30k; not {text!r}")


def config_path() -> Path:
    folder = home() if os.environ.get("TUISNIFF_HOME") else user_config_path("tuisniff", appauthor=False)
    return folder / "config.toml"


def read_preferences(**overrides: str | None) -> Preferences:
    path = config_path()
    try:
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
        saved = msgspec.toml.decode(text, type=Preferences) if text else Preferences()
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UserError(f"{shorten(path)}: {plainly(error)}") from None
    given: dict[str, Any] = {name: value for name, value in overrides.items() if value is not None}
    return Preferences(**msgspec.structs.asdict(saved) | given)


def remember(name: Literal["theme", "colours", "glyphs"], value: str) -> None:
    """Change one line of the file, and keep the user's comments and layout."""
    import tomlkit

    path = config_path()
    with locked(path):
        try:
            document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.is_file() else "")
        except ValueError as error:
            raise UserError(f"{shorten(path)}: {error}") from None
        document[name] = value
        with atomic_write(path) as file:
            file.write(tomlkit.dumps(document).encode())
