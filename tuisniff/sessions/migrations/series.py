"""Converts a save of format 1 to format 2.

A lab is one kind of experiment. In format 1, the pooling lab learned from either words or a time series.
Format 2 has a lab for series, with another learner. So a save's setup (how it starts), its log of commands
and its snapshots of state are all rewritten. A side is one of the one or two labs that a session runs, and
`Sides` holds them. `mixed` says whether the session loaded words as well as a series.

The data, the position, and each action's step and label stay the same. So do the stored scores, levels,
thresholds and alarms, until their rows are played again. The rest changes:

- The learner is a `SeriesDetector`, rebuilt by playing the rows again.
- Linger, random patch and drawings become steps that play no row, marked `aside`.
- Tuning or comparing the pooler changes nothing, or is `restart` where it started afresh. A comparison is
  `twin`.
- Words in the same session are kept bit for bit. `become` goes between them and a series, whose data has
  `lab`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from tuisniff.core.state import State, freeze, nest, unnest
from tuisniff.labkit.charts import SIDES
from tuisniff.labkit.commands import Command
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import LogEntry, Moment, Snapshot

if TYPE_CHECKING:
    from tuisniff.labs.series.lab import SeriesLab

NOTICE = "This series keeps its saved scores; its learner was rebuilt by playing the rows again"
KEPT = ("noise", "use_first")  # the parameters that still apply
DETECTOR = {"schedule": False}  # the settings that make the series' learner act as when format 2 began


def give_series_a_lab(saved: SavedSession) -> SavedSession:
    """Return the save with each part that played a series moved to the series lab.

    Step numbers, commands' labels, moments and the parts on words stay as they are.
    """
    setup = saved.setup
    loaded = [unnest("data", entry.command.arguments) for entry in saved.log if entry.command.verb == "load"]
    datasets = [setup.data, *loaded]
    if setup.lab != "pooling" or not any(map(_is_series, datasets)):
        return saved
    mixed = not all(map(_is_series, datasets))  # whether it holds words too
    if _is_series(setup.data):
        lab = "pooling" if mixed else "series"
        settings = _kept(setup.settings) | DETECTOR
        setup = Setup(lab, setup.seed, settings, _new_data(setup.data, mixed)).settled()
    log = tuple(_new_log(saved, mixed))
    snapshots = tuple(_new_snapshots(setup, log, saved.snapshots))
    return replace(saved, setup=setup, log=log, snapshots=snapshots, notice=NOTICE)


def _is_series(data: State) -> bool:
    return "values" in data


def _kept(settings: State) -> State:
    return {name: value for name, value in settings.items() if name in KEPT}


def _new_data(data: State, mixed: bool) -> State:
    """Return a series' data as a table of one column, which names its lab if `mixed`. Words are unchanged."""
    if not _is_series(data):
        return data
    data = data | {"values": data["values"][:, None]}
    if mixed:
        data["lab"] = "series"
    return data


def _new_log(saved: SavedSession, mixed: bool) -> Iterator[LogEntry]:
    """Yield each entry, with the command that does in format 2 what its own did."""
    on_series = _is_series(saved.setup.data)
    noise = saved.setup.settings["noise"]
    for entry in saved.log:
        command = entry.command
        if command.verb == "tune":
            noise = command.arguments.get("noise", noise)
        if command.verb == "load":
            loads_series = _is_series(unnest("data", command.arguments))
            command = _new_load(command, mixed)
            if loads_series != on_series:  # `become` changes lab; format 1 carried over only the noise
                command = Command("become", {"settings.noise": noise} | command.arguments, command.side)
            on_series = loads_series
        elif on_series:
            command = _new_series_command(command, afresh="afresh" in entry.label)
        yield replace(entry, command=command)


def _new_load(command: Command, mixed: bool) -> Command:
    """Return a `load` command with its data in format 2 and, for a series, only the settings that apply."""
    data = _new_data(unnest("data", command.arguments), mixed)
    settings = unnest("settings", command.arguments)
    if _is_series(data):
        settings = _kept(settings)
    return Command("load", nest("data", data) | nest("settings", settings), command.side)


def _new_series_command(command: Command, afresh: bool) -> Command:
    """Translate a command that was given on a series. `afresh` is whether it restarted the learner."""
    match command.verb:
        case "linger" | "random" | "show":  # each shows an extra input; `aside` makes it use up no row
            return Command(command.verb, command.arguments | {"aside": True}, command.side)
        case "compare":  # `twin` sets an identical copy beside the lab
            return Command("twin", {"afresh": afresh}, command.side)
        case "tune" | "switch":
            return Command("restart" if afresh else "tune", _kept(command.arguments))
        case _:
            return command


def _new_snapshots(
    setup: Setup, log: tuple[LogEntry, ...], snapshots: tuple[Snapshot, ...]
) -> Iterator[Snapshot]:
    """Yield the snapshots, with those of a series rebuilt by playing its rows again.

    Snapshots of words are kept as they are. Words are slow to learn, and are not played.
    """
    sides = Sides(setup)
    state = State()
    events: list[tuple[Moment, LogEntry | Snapshot]] = [(snapshot.moment, snapshot) for snapshot in snapshots]
    events += [(Moment(entry.step, done), entry) for done, entry in enumerate(log)]
    for moment, event in sorted(events, key=lambda pair: pair[0]):
        on_series = sides.entry.name == "series"
        if on_series:
            _play_to(sides, moment.step)
        if isinstance(event, LogEntry):
            _follow_command(sides, event, on_series)
        elif on_series:
            for side, lab in zip(SIDES, sides.labs, strict=False):
                _keep_scores(cast("SeriesLab", lab), unnest(side, event.state))
            state = freeze(sides.state(), state)
            yield replace(event, state=state)
        else:
            yield event


def _follow_command(sides: Sides, entry: LogEntry, on_series: bool) -> None:
    """Apply a command. On words, apply only what changes the number of sides or goes back to a series."""
    if on_series or entry.command.verb in ("become", "single"):  # `single` ends a comparison
        for lab in sides.labs:
            lab.step = entry.step
        sides.apply(entry.command)
    elif entry.command.verb == "compare":
        sides.apply(Command("twin", {"afresh": False}))


def _play_to(sides: Sides, step: int) -> None:
    """Advance each lab to `step`, skipping all but the last two whole passes through the series.

    The learner starts each pass untrained, so the earlier passes make no difference.
    """
    for lab in cast("list[SeriesLab]", sides.labs):
        rows = lab.source.in_use
        skipped_passes = max((step - lab.step) // rows - 2, 0)
        lab.step += skipped_passes * rows
        lab.advance(step - lab.step)


def _keep_scores(lab: "SeriesLab", state: State) -> None:
    """Overwrite the scores that the replay gave with those that `state`, a side's format 1 state, holds."""
    stored = unnest("notes.alarms", state)
    found = lab.record.read(0, stored["count"])  # the results so far, each (rows, columns)
    rows = len(found.value)
    score = stored["scores"][:rows, None]
    level = stored["level"][:rows, None]
    threshold = stored["threshold"][:rows, None]
    alarm = level > threshold
    threshold = np.where(np.isinf(threshold), np.nan, threshold)
    value = lab.source.values[:rows]  # format 1 listed the values without their noise
    kept = found._replace(value=value, score=score, level=level, threshold=threshold, alarm=alarm)
    lab.record.write(0, kept)
    lab.last_message = state["notes.said"]
    lab.step_cache.clear()
