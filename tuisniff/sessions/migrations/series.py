"""Format 1 played a series in the pooling lab, to a learner that is gone. Format 2 has a lab for it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from tuisniff.core.state import State, freeze, nest, unnest
from tuisniff.labkit.board import SIDES
from tuisniff.labkit.commands import Command
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import Entry, Moment, Snapshot

if TYPE_CHECKING:
    from tuisniff.labs.series.lab import SeriesLab

NOTICE = "This series keeps its saved scores; its learner was rebuilt by playing the rows again"
KEPT = ("noise", "use_first")  # the parameters that still apply
DETECTOR = {"schedule": False}  # as it was when format 2 began


def give_series_a_lab(saved: SavedSession) -> SavedSession:
    """The steps, labels and moments stay as they are, and so does every stretch on words."""
    setup = saved.setup
    loaded = [unnest("data", entry.command.arguments) for entry in saved.log if entry.command.verb == "load"]
    kinds = {"values" in data for data in (setup.data, *loaded)}
    if setup.lab != "pooling" or True not in kinds:
        return saved
    mixed = len(kinds) > 1
    if "values" in setup.data:
        settings = _kept(setup.settings) | DETECTOR
        start = Setup("pooling" if mixed else "series", setup.seed, settings, _data(setup.data, mixed))
        setup = start.settled()
    log = tuple(_log(saved, mixed))
    snapshots = tuple(_snapshots(setup, log, saved.snapshots))
    return replace(saved, setup=setup, log=log, snapshots=snapshots, notice=NOTICE)


def _kept(settings: State) -> State:
    return {name: value for name, value in settings.items() if name in KEPT}


def _data(data: State, mixed: bool) -> State:
    if "values" not in data:
        return data
    return data | {"values": data["values"][:, None]} | ({"lab": "series"} if mixed else {})


def _log(saved: SavedSession, mixed: bool) -> Iterator[Entry]:
    on_series = "values" in saved.setup.data
    noise = saved.setup.settings["noise"]
    for entry in saved.log:
        verb = entry.command.verb
        arguments = entry.command.arguments
        side = entry.command.side
        afresh = "afresh" in entry.label
        noise = arguments.get("noise", noise) if verb == "tune" else noise
        if verb == "load":
            data = _data(unnest("data", arguments), mixed)
            settings = unnest("settings", arguments)
            arguments = nest("data", data) | nest(
                "settings", _kept(settings) if "values" in data else settings
            )
            if on_series != ("values" in data):  # only the noise went from one kind of lab to the other
                verb = "become"
                arguments = {"settings.noise": noise} | arguments
                on_series = not on_series
        elif not on_series:
            pass
        elif verb in ("linger", "random", "show"):
            arguments = arguments | {"aside": True}
        elif verb == "compare":
            verb = "twin"
            arguments = {"afresh": afresh}
        elif verb in ("tune", "switch"):
            verb = "restart" if afresh else "tune"
            arguments = _kept(arguments)
            side = None
        yield replace(entry, command=Command(verb, arguments, side))


def _snapshots(setup: Setup, log: tuple[Entry, ...], snapshots: tuple[Snapshot, ...]) -> Iterator[Snapshot]:
    """Those of a series come from playing its rows again. Words are skipped, as they are slow to play."""
    sides = Sides(setup)
    earlier = State()
    events: list[tuple[Moment, Entry | Snapshot]] = [(snapshot.moment, snapshot) for snapshot in snapshots]
    events += [(Moment(entry.step, done), entry) for done, entry in enumerate(log)]
    for (step, _), event in sorted(events, key=lambda pair: pair[0]):
        if on_series := sides.entry.name == "series":
            _play_to(sides, step)
        if isinstance(event, Snapshot):
            if on_series:
                for side, lab in zip(SIDES, sides.labs, strict=False):
                    _keep_scores(cast("SeriesLab", lab), unnest(side, event.state))
                earlier = freeze(sides.state(), earlier)
            yield replace(event, state=earlier) if on_series else event
        elif on_series or event.command.verb in ("become", "single"):
            for lab in sides.labs:
                lab.step = step
            sides.apply(event.command)
        elif event.command.verb == "compare":
            sides.apply(Command("twin", {"afresh": False}))


def _play_to(sides: Sides, step: int) -> None:
    """Every pass starts naive, so of many only the last two need playing."""
    for lab in cast("list[SeriesLab]", sides.labs):
        rows = lab.source.in_use
        lab.step += max((step - lab.step) // rows - 2, 0) * rows
        lab.advance(step - lab.step)


def _keep_scores(lab: "SeriesLab", state: State) -> None:
    """Write the stored scores over those just found."""
    stored = unnest("notes.alarms", state)
    found = lab.record.read(0, stored["count"])
    score, level, threshold = (
        stored[name][: len(found.value), None] for name in ("scores", "level", "threshold")
    )
    alarm = level > threshold
    threshold = np.where(np.isinf(threshold), np.nan, threshold)
    value = lab.source.values[: len(found.value)]  # format 1 listed the values without their noise
    lab.record.write(
        0, found._replace(value=value, score=score, level=level, threshold=threshold, alarm=alarm)
    )
    lab.said = state["notes.said"]
    lab.step_cache.clear()
