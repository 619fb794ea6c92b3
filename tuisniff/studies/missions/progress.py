"""The missions that there are, and the best run of each.

A mission is a puzzle in a TOML file, and an `Attempt` is one go at it. Its `Outcome` has up to three stars, a
cost such as the steps taken, and perhaps a `second` cost. A course or campaign is the missions in one folder,
and a chapter is a group of them on the map, the screen where the player picks one.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from tuisniff.core.errors import FAILURES, UserError, explain
from tuisniff.core.files import atomic_write, bundled, expand, home, locked, natural_order
from tuisniff.sessions import savefile
from tuisniff.studies.missions import records
from tuisniff.studies.missions.attempt import Attempt, Outcome, Stars
from tuisniff.studies.missions.format import Mission, is_bundled, name_of, read_mission
from tuisniff.studies.missions.story import RETIRED, RETIRED_CHAPTER, ChapterStory, chapter_stories

MOST_RUNS = 50  # outcomes that are kept for each mission


class BestRun(msgspec.Struct):
    """The result of a mission's best run."""

    stars: Stars
    cost: float
    began: tuple[int, int]  # the moment of the saved run at which the player took over
    second: float = 0
    edition: int = 1  # of the mission
    earlier_stars: Stars = 0  # the most that any run of an earlier edition earned


@dataclass(frozen=True, eq=False)
class ListedMission:
    """A mission's file, which may be unreadable, and what the player has achieved at it."""

    path: Path
    mission: Mission | None = None
    problem: str = ""  # why it cannot be read

    @property
    def is_retired(self) -> bool:
        """Whether it was bundled once, and is listed only for its stars."""
        return is_bundled(self.path) and self.name in RETIRED

    @property
    def title(self) -> str:
        if self.mission:
            return self.mission.title
        return RETIRED[self.name] if self.is_retired else self.path.name

    @property
    def name(self) -> str:
        """What scores and saves call it. This comes from its file's name."""
        return name_of(self.path)

    @property
    def chapter(self) -> str:
        """Its heading on the map: the one that it names, or else one for its folder."""
        if self.mission and self.mission.chapter:
            return self.mission.chapter
        if self.is_retired:
            return RETIRED_CHAPTER
        if self.path.parent == home() / "missions":
            return "Your own"
        return self.path.parent.name

    @property
    def story(self) -> ChapterStory:
        """Its chapter's part in the campaign's story. Only the bundled chapters have one."""
        stories = chapter_stories() if is_bundled(self.path) else {}
        return stories.get(self.chapter, ChapterStory())

    @property
    def runs(self) -> list[Outcome]:
        """The outcomes of its latest wins, oldest first, unless they were of an earlier edition."""
        if not self.comparable_best:
            return []
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(self.file(".runs").read_bytes(), type=list[Outcome])
        return []

    @property
    def best_run(self) -> Path:
        """The save of its best run."""
        return self.file(".sniff")

    def file(self, suffix: str) -> Path:
        """Return the path of one of the files in which its scores are kept."""
        return records.score_file(self._record_name, suffix)

    @cached_property
    def _record_name(self) -> str:
        """The stem of its score files, which differs even between missions with the same file name."""
        return records.record_name(self.path, self.mission.title if self.mission else "")

    @property
    def best(self) -> BestRun | None:
        """The result of its best run, or None if none is recorded."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(self.file(".json").read_bytes(), type=BestRun)
        return None

    @property
    def comparable_best(self) -> BestRun | None:
        """The result of its best run, if its costs mean what the mission's now do."""
        best = self.best
        return best if best and self.mission and best.edition == self.mission.edition else None

    @property
    def stars(self) -> int:
        """The most that it has ever earned."""
        best = self.best
        return max(best.stars, best.earlier_stars) if best else 0

    @property
    def best_price(self) -> str:
        """The costs of its best run in words, or nothing if it has none that can be compared."""
        best = self.comparable_best
        return self.mission.price(best.cost, best.second) if self.mission and best else ""

    @property
    def picture(self) -> np.ndarray | None:
        """The lab as its best run left it, as an array of colours, or None if there is no such run."""
        with suppress(*FAILURES):
            _, thumbnail = savefile.describe(self.best_run)
            return thumbnail
        return None


def catalogue(course: Path | None = None) -> list[ListedMission]:
    """List the bundled missions, the user's own, and any retired ones that were won.

    Given a `course` that has any missions, list only those.
    """
    listed = []
    folders = [course] if course else [bundled("missions"), home() / "missions"]
    for folder in folders:
        for path in sorted(folder.glob("*.toml"), key=lambda path: natural_order(path.name)):
            try:
                listed.append(ListedMission(path, read_mission(path)))
            except (UserError, OSError) as error:
                listed.append(ListedMission(path, problem=explain(error)))
    if not course:
        retired = [ListedMission(bundled("missions") / f"0-{name}.toml") for name in RETIRED]
        listed += [each for each in retired if each.best]
    return listed or catalogue()


def find_mission(typed: str) -> Path:
    """Return the file that was typed if there is one, or else that of the listed mission of that name."""
    path = expand(typed)
    if path.is_file():
        return path
    return next((listed.path for listed in catalogue() if listed.name == typed), path)


def record(attempt: Attempt) -> bool:
    """Note the outcome of a win. If it is the best so far, keep the run too, and return True."""
    outcome = attempt.outcome
    if not outcome or not outcome.stars:
        return False
    records.claim_name(attempt.path, attempt.mission.title)  # reserves the stem of its score files
    listed = ListedMission(attempt.path, attempt.mission)
    with locked(listed.best_run):
        _write_json(listed.file(".runs"), [*listed.runs, outcome][-MOST_RUNS:])
        best = listed.comparable_best
        if best and _rank(best) <= _rank(outcome):
            return False
        savefile.save(replace(attempt.showpiece().as_saved(), drawings=(), mission=""), listed.best_run)
        earlier_stars = best.earlier_stars if best else listed.stars
        edition = attempt.mission.edition
        best = BestRun(outcome.stars, outcome.cost, attempt.began, outcome.second, edition, earlier_stars)
        _write_json(listed.file(".json"), best)
    return True


def _rank(result: BestRun | Outcome) -> tuple[int, float, float]:
    """Return a key that is lower for a better result: more stars first, and then less of each cost."""
    return -result.stars, result.cost, result.second


def _write_json(path: Path, value: object) -> None:
    with atomic_write(path) as file:
        file.write(msgspec.json.encode(value))


class Milestone(NamedTuple):
    """What a win completes beyond its own mission."""

    words: str = ""
    is_ending: bool = False  # whether the campaign's last chapter is now won


def milestone(attempt: Attempt, catalogue: list[ListedMission]) -> Milestone:
    """Say whether a win completes a campaign, its finale, or a chapter."""
    won = next((listed for listed in catalogue if listed.path.absolute() == attempt.path), None)
    if won is None:
        return Milestone()
    campaign = [listed for listed in catalogue if listed.path.parent == won.path.parent and listed.mission]
    chapter = [listed for listed in campaign if listed.chapter == won.chapter]
    if len(campaign) == 1 or not all(listed.best for listed in chapter):
        return Milestone()
    if all(listed.best for listed in campaign):
        return Milestone(f"Every one of the {len(campaign)} missions is won.", is_ending=True)
    if campaign[-1] in chapter:
        return Milestone("That was the finale.", is_ending=True)
    return Milestone(f"That completes “{won.chapter}”." if len(chapter) > 1 else "")
