"""Turns a lab (one experiment) into its state, a flat dictionary of arrays, numbers and text, and back.

`nest` puts a prefix and a dot before each name, and `unnest` picks out such names and removes it. The source,
which chooses the lab's inputs, is saved under "stimuli", and what is only for display under "notes". An
object's `STATE` and `DISPLAY_STATE` name its attributes to save. A lab's display logs are records that grow,
such as its curves of scores, and they save and check themselves.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, attributes, nest, restore_attributes, unnest
from tuisniff.labkit.lab import Lab


def _holders(lab: Lab) -> Iterator[tuple[str, Any, tuple[str, ...]]]:
    """Yield the prefix in the state, the object, and the attributes' names, for each object that is saved."""
    yield "stimuli", lab.source, lab.source.STATE
    yield "notes", lab.source, lab.source.DISPLAY_STATE
    yield "notes", lab, lab.DISPLAY_STATE
    for prefix, holder in lab.display_objects().items():
        yield prefix, holder, holder.STATE


def settings_of(lab: Lab) -> Settings:
    """Return the settings to save.

    A parameter that a later release added is left out while its value gives the earlier behaviour, so that
    the hash of an old save's state stays the same.
    """
    former = lab.PARAMETERS.former(lab.settings) | lab.SOURCE.PARAMETERS.former(lab.settings)
    return {name: value for name, value in lab.settings.items() if name not in former}


def state_of(lab: Lab) -> State:
    """Return a lab's whole state. Its arrays are not copies. What is under `notes` affects no learning."""
    state = {"step": lab.step} | nest("settings", settings_of(lab)) | nest("data", lab.source.data)
    state |= nest("learner", lab.learner.state())
    for prefix, log in lab.display_logs().items():
        state |= nest(prefix, log.state())
    state["notes.said"] = lab.last_message
    for prefix, holder, names in _holders(lab):
        state |= nest(prefix, attributes(holder, names))
    return state


def restore(lab: Lab, state: State) -> None:
    """Put a state back into a lab that already has that state's settings and data."""
    lab.learner.restore(unnest("learner", state))
    for prefix, holder, names in _holders(lab):
        restore_attributes(holder, names, unnest(prefix, state))
    restore_attributes(lab, ("last_message",), {"last_message": state["notes.said"]})
    restore_attributes(lab, ("step",), state)
    for prefix, log in lab.display_logs().items():
        log.restore(unnest(prefix, state))
    lab.step_cache.clear()


def carry_over(old: Lab, new: Lab) -> None:
    """Give a lab that replaces `old` its step count, its curves and its place in the stream of inputs.

    The curves are kept only if the measures are the same, and the place only if the source's data, settings
    and shapes are.
    """
    new.step = old.step
    if new.measure_names == old.measure_names:
        new.curves = old.curves
    place = attributes(old.source, old.source.STATE)
    if (
        new.source.data is old.source.data
        and all(np.shape(getattr(new.source, name)) == np.shape(value) for name, value in place.items())
        and all(
            new.settings[p.name] == old.settings[p.name] for p in old.SOURCE.parameters_for(old.source.data)
        )
    ):
        restore_attributes(new.source, old.source.STATE, place)  # so compared labs get the same inputs


def check(lab: Lab, data_too: bool = True) -> None:
    """Raise `UserError` if a lab that was restored from a file holds a value that no run could have made.

    Of its data, only those entries that have a range are checked, and only if `data_too`.
    """
    lab.learner.check()
    ranges = lab.source.ranges() | lab.ranges()  # the least and the most for each name in the state
    checked_elsewhere = ("learner.", *lab.display_logs())
    for name, value in state_of(lab).items():
        if isinstance(value, str) or name.startswith(checked_elsewhere):
            continue
        if name.startswith("data.") and not (data_too and name in ranges):
            continue
        low, high = ranges.get(name, (-np.inf, np.inf))
        if not _is_within(value, low, high):
            noun = name.split(".")[-1].replace("_", " ")
            raise UserError(f"{noun} holds an impossible value")


def _is_within(value: Any, low: float, high: float) -> bool:
    """Return whether a number, or every number of an array, is finite and from `low` to `high`."""
    if not np.size(value):
        return True
    ends = np.array([np.min(value), np.max(value)], float)
    return bool((np.isfinite(ends) & (low <= ends) & (ends <= high)).all())
