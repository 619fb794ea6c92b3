"""A lab as named arrays and numbers, and back."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, attributes, nest, restore_attributes, unnest
from tuisniff.labkit.lab import Lab


def _holders(lab: Lab) -> Iterator[tuple[str, Any, tuple[str, ...]]]:
    """Yield each object whose attributes are saved, between its prefix in the state and their names."""
    yield "stimuli", lab.source, lab.source.STATE
    yield "notes", lab.source, lab.source.DISPLAY_STATE
    yield "notes", lab, lab.DISPLAY_STATE
    for prefix, holder in lab.display_objects().items():
        yield prefix, holder, holder.STATE


def settings_of(lab: Lab) -> Settings:
    """Without the later parameters that are as they formerly were, so that an old save keeps its digest."""
    former = lab.PARAMETERS.former(lab.settings)
    return {name: value for name, value in lab.settings.items() if name not in former}


def state_of(lab: Lab) -> State:
    """Everything, live. What is under `notes` affects no later learning."""
    state = {"step": lab.step} | nest("settings", settings_of(lab)) | nest("data", lab.source.data)
    state |= nest("learner", lab.learner.state())
    for prefix, log in lab.display_logs().items():
        state |= nest(prefix, log.state())
    state["notes.said"] = lab.last_message
    for prefix, holder, names in _holders(lab):
        state |= nest(prefix, attributes(holder, names))
    return state


def restore(lab: Lab, state: State) -> None:
    """`lab` has the state's settings and data already."""
    lab.learner.restore(unnest("learner", state))
    for prefix, holder, names in _holders(lab):
        restore_attributes(holder, names, unnest(prefix, state))
    restore_attributes(lab, ("last_message",), {"last_message": state["notes.said"]})
    restore_attributes(lab, ("step",), state)
    for prefix, log in lab.display_logs().items():
        log.restore(unnest(prefix, state))
    lab.step_cache.clear()


def carry_over(old: Lab, new: Lab) -> None:
    """Give a lab that starts afresh its past and, if it can take it, its place in the source."""
    new.step = old.step
    new.curves = old.curves if new.MEASURES == old.MEASURES else new.curves
    place = attributes(old.source, old.source.STATE)
    if (
        new.source.data is old.source.data
        and all(np.shape(getattr(new.source, name)) == np.shape(value) for name, value in place.items())
        and all(new.settings[p.name] == old.settings[p.name] for p in old.SOURCE.PARAMETERS)
    ):
        restore_attributes(new.source, old.source.STATE, place)  # so that compared sides stay in step


def check(lab: Lab, data_too: bool = True) -> None:
    """Refuse what came from a file, and no lab could have come to."""
    lab.learner.check()
    ranges = lab.source.ranges() | lab.ranges()
    for name, value in state_of(lab).items():
        skipped = name.startswith("data.") and not (data_too and name in ranges)
        if skipped or isinstance(value, str) or name.startswith(("learner.", *lab.display_logs())):
            continue
        low, high = ranges.get(name, (-np.inf, np.inf))
        ends = np.array([np.min(value), np.max(value)] if np.size(value) else [], float)
        if not (np.isfinite(ends) & (low <= ends) & (ends <= high)).all():
            raise UserError(f"{name.rpartition('.')[2].replace('_', ' ')} holds an impossible value")
