"""Detects what a terminal can show, from the environment."""

import os
import re
from collections.abc import Mapping

# Over ssh only TERM arrives, and new terminals bring new names. So only the limited ones are listed.
COLOURLESS = re.compile(r"dumb|unknown|.*-(m|mono)")
FEW_COLOURS = re.compile(
    r"(screen\.)?(xterm|screen|rxvt|eterm)(-bce|-color)?|(screen\.)?linux.*"
    r"|ansi|cons25|cygwin|pcansi|sun(-color)?|(ws)?vt\d+|.*-(8|16|88)color|rxvt-unicode"
)


def colours_of(environment: Mapping[str, str]) -> str:
    """Return the colour mode to use: `truecolor`, `256`, `16` or `none`."""
    name = environment.get("TERM", "").lower()
    if environment.get("NO_COLOR") or COLOURLESS.fullmatch(name):
        return "none"
    if environment.get("COLORTERM", "").lower() in ("truecolor", "24bit") or os.name == "nt":
        # GNU screen passes on the COLORTERM of the terminal around it, but garbles true colour.
        in_screen = "STY" in environment or (name.startswith("screen") and "TMUX" not in environment)
        return "256" if in_screen else "truecolor"
    return "16" if FEW_COLOURS.fullmatch(name) else "256"


def glyphs_of(encoding: str) -> str:
    """Return `blocks` if the encoding has box-drawing characters, or else `ascii`."""
    return "blocks" if "╭".encode(encoding, "ignore") else "ascii"


def is_multiplexed(environment: Mapping[str, str]) -> bool:
    """Return whether the program runs inside tmux or GNU screen."""
    return "TMUX" in environment or "STY" in environment
