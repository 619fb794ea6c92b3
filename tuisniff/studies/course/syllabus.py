"""Reads the missions of a course. A mission is a puzzle in a TOML file, and a course is a folder of them."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from tuisniff.core.errors import UserError
from tuisniff.core.files import natural_order
from tuisniff.studies.missions.format import MAX_BYTES, Mission, read_mission

TELLTALE_KEYS = {"lab", "goal", "brief"}  # a TOML file with none of these was never meant as a mission


class Task(NamedTuple):
    """One mission of a course, and its file."""

    path: Path
    mission: Mission

    @property
    def name(self) -> str:
        return self.path.stem


def read_course(course: Path) -> list[Task]:
    """Read a folder's missions in order, or a single file. A mistake in any of them is a `UserError`."""
    if not course.is_dir():
        return [Task(course, read_mission(course))]
    paths = sorted(filter(_is_mission, course.glob("[!.]*.toml")), key=lambda path: natural_order(path.name))
    if not paths:
        below = min(filter(_is_mission, course.glob("*/[!.]*.toml")), default=None)
        advice = (
            f"give the folder that does, such as {below.parent}" if below else "a mission is a .toml file"
        )
        raise UserError(f"{course} holds no missions; {advice}")
    return [Task(path, read_mission(path)) for path in paths]


def _is_mission(path: Path) -> bool:
    """Whether a TOML file is meant as a mission. One that cannot be read may be, so it must be reported."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return not path.is_dir()
        return not TELLTALE_KEYS.isdisjoint(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (ValueError, RecursionError):
        return True
