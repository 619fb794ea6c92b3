"""Ways to spoil a tree of values, an array or a text, and a user who then tries what came of it."""

from copy import deepcopy
from math import inf, nan

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look

TEXTS = ["", " ", "x", "\x1b[2J", "a\nb", "\0", "{0}", "[/b]", "‹", "字" * 300, "../..", "-1", "nan"]
NUMBERS = [0, 1, -1, 2, 7, 255, 10**6, 2**31, 2**62, -(2**63), 10**30, 0.5, -0.5, 1e-320, 1e300, inf, nan]
VALUES = [*TEXTS, *NUMBERS, True, False, None, [], {}, [1], ["x"], {"x": 1}]
DTYPES = [bool, "i1", "u1", "i4", "i8", "u8", "f2", "f4", "f8", ">f4", "c8", "U2", "M8[s]", "i4,i4"]


def places(tree, path=""):
    for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
        yield tree, key, f"{path}/{key}"
        if isinstance(tree[key], dict | list):
            yield from places(tree[key], f"{path}/{key}")


def like(trial, value, peers):
    """Mostly a value of the same type, since that gets further."""
    if trial.random() < 0.25:
        return deepcopy(trial.choice(VALUES))
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        number = trial.choice([*NUMBERS, value + 1, value - 1, 2 * value, -value])
        return float(number) if isinstance(value, float) else number
    peers = [peer for peer in peers if type(peer) is type(value)]
    return deepcopy(trial.choice(TEXTS if isinstance(value, str) and trial.random() < 0.5 else peers))


def spoil_tree(trial, tree):
    if not (found := list(places(tree))):
        return
    (holder, key, path), luck = trial.choice(found), trial.random()
    if luck < 0.12:
        del holder[key]
        return trial.story.append(f"{path} deleted")
    if luck < 0.25:  # something from elsewhere
        source, name, origin = trial.choice(found)
        if isinstance(holder, dict):
            holder[str(name)] = deepcopy(source[name])
        else:
            holder.insert(key, deepcopy(trial.choice(holder)))
        return trial.story.append(f"{origin} added beside {path}")
    holder[key] = like(trial, holder[key], [source[name] for source, name, _ in found])
    trial.story.append(f"{path} = {holder[key]!r:.60}")


@np.errstate(all="ignore")
def spoiled_array(trial, array):
    """Another array, and how it was made."""
    array, axis, luck = np.atleast_1d(array).copy(), trial.randrange(array.ndim or 1), trial.random()
    if luck < 0.6 and array.size and array.dtype.kind in "biuf":
        ends = np.iinfo(array.dtype) if array.dtype.kind in "iu" else None
        near = [array.max().item() + 1, array.min().item() - 1, array.size, *array.shape]
        number = trial.choice([0, 1, -1, *near, *([ends.min, ends.max] if ends else [nan, inf, 3e38, -1e4])])
        at = trial.choice([0, -1, trial.randrange(array.size), slice(None), slice(None)])
        array.flat[at] = np.array(number).astype(array.dtype)
        return array, f"[{at}] = {number}"
    if luck < 0.75 and array.dtype.kind in "biuf":
        return array.astype(dtype := trial.choice(DTYPES)), f"as {dtype}"
    ways = {
        "flat": array.ravel(),
        "turned": array.T,
        "in Fortran's order": np.asfortranarray(array),
        "deeper": array[..., None],
        "a scalar": np.zeros((), array.dtype),
        "reversed": np.flip(array, axis),
        f"shorter on {axis}": array.take(range(array.shape[axis] - 1), axis),
        f"one on {axis}": array.take(range(min(array.shape[axis], 1)), axis),
        f"empty on {axis}": array.take(range(0), axis),
        f"doubled on {axis}": np.concatenate([array, array], axis),
    }
    return ways[way := trial.choice(list(ways))], way


def spoiled_bytes(trial, content):
    start = trial.randrange(len(content) + 1)
    end = trial.choice([start, start + 1, start + trial.randrange(40), len(content)])
    put = trial.choice(
        [b"", b'"', b"\n", b"\r", b"\xff", b"\0", b"[" * 2000, b"9" * 5000, content[start:end] * 2]
    )
    trial.story.append(f"bytes {start} to {end} = {put[:20]}")
    return content[:start] + put + content[end:]


def look_at(trial, session):
    board, look = session.sides.board, Look(view=trial.randrange(6))
    view = board.view(look)
    tool = view.inspector(view.default_unit()) if view.units and trial.random() < 0.4 else None
    board.paint(canvas := Canvas(*trial.choice([(80, 20), (140, 40)])), look, tool)
    assert "\x1b" not in "".join(canvas.lines())
    view.sentence(trial.random() < 0.5)


def play_with(trial, session):
    """Look, press a few keys, and look again."""
    look_at(trial, session)
    extras = [extra.command for extra in session.lab.EXTRAS if not extra.asks]
    for command in trial.sample(
        [Command("linger"), Command("random"), Command("pick", {"by": 1}), *extras], 2
    ):
        with trial.refusable():
            session.do(command)
    with trial.refusable():
        session.advance(3)
    look_at(trial, session)
