"""`run` and `load`, and the `Run` that both return."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.api import saving
from tuisniff.api.choices import admit_settings
from tuisniff.api.starting import as_size, cautions_about, read_save, start
from tuisniff.core.errors import UserError
from tuisniff.core.files import check_writable, expand, overwrite
from tuisniff.core.parameters import MAX_STEPS, Parameters, Settings, Size
from tuisniff.labkit.commands import Command
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.labkit.view import Look
from tuisniff.models.custom.files import Script, textbook
from tuisniff.sessions import savefile
from tuisniff.sessions.doubts import doubts_about
from tuisniff.sessions.session import Session

if TYPE_CHECKING:
    import pandas as pd

BATCH_SECONDS = 0.1  # between the pauses of `Run.going`

AnyPath = str | os.PathLike[str]


def run(
    lab: AnyPath | type = "bank",
    steps: int = 0,
    *,
    data: Any = None,
    seed: int = 0,
    size: int | Size | str | None = None,
    column: str | None = None,
    **settings: Any,
) -> "Run":
    """Start a lab, and take `steps` steps.

    `lab` is a lab's name, or else a rule or a model: its name, its file or its class. `data` is the name of
    a bundled set, a path, an array, `(X, y)` or a DataFrame. `size` is the (width, height) of an input, and
    `column` picks a series or the classes from a table. Any other keyword sets a parameter, such as
    `noise=10` or `rule=`.
    """
    if isinstance(lab, str | os.PathLike) and os.fspath(lab).lower().endswith(".sniff"):
        raise UserError(f"{lab} is a save; open it with tuisniff.load")
    steps = _as_steps(steps)
    session = start(lab, settings, data=data, seed=seed, size=size, column=column)
    for doubt in doubts_about(session.lab.scripts):
        warnings.warn(doubt, stacklevel=2)
    started = Run(session).go(steps)
    for caution in cautions_about(session, column):
        warnings.warn(caution, stacklevel=2)
    return started


def load(save: AnyPath | int, trust: bool = False) -> "Run":
    """Open a save where it was left, given its file, its slot or its name.

    Python code in it can do whatever you can, so unless that is tuisniff's own it needs `trust=True`.
    """

    def consent(script: Script) -> None:
        if trust is not True and not _is_bundled(script):
            raise UserError(
                f"{save} holds Python code, {script.code.filename}, which can do whatever you can; "
                "pass trust=True to run it, or read it first with `tuisniff open`"
            )

    saved = read_save(str(save), consent)
    if saved.notice:  # what changed in upgrading a save from an older release
        warnings.warn(saved.notice, stacklevel=2)
    return Run(Session.resume(saved))


class Run:
    """A lab with its history. `tuisniff.run` and `tuisniff.load` make one."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __repr__(self) -> str:
        measures = "".join(f", {name} {value:.4g}" for name, value in self.measures.items())
        return f"<Run of {self.lab} at step {self.step:,}{measures}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle and copy it as its save, so that other processes can make runs and hand them back."""
        with TemporaryDirectory() as folder:
            path = Path(folder, "run.sniff")
            savefile.save(self._session.as_saved(), path)
            return _unpickle, (path.read_bytes(),)

    # Where it stands.

    @property
    def lab(self) -> str:
        """The name of its lab."""
        return self._session.entry.name

    @property
    def step(self) -> int:
        """How many inputs the learner has been shown."""
        return self._session.sides.step

    @property
    def digest(self) -> str:
        """A hash of its state, which is equal for equal runs."""
        return self._session.sides.digest()

    @property
    def settings(self) -> Settings:
        """The value of each parameter, by name."""
        return dict(self._session.lab.settings)

    @property
    def measures(self) -> dict[str, float]:
        """The present value of each measure. If two learners are compared, the second's start with `b_`."""
        return {name: float(value) for name, value in self._session.sides.measures().items()}

    @property
    def untrained(self) -> dict[str, float]:
        """What a learner that has learned nothing scores on the same data, where that has a meaning."""
        sides = self._session.sides
        levels = sides.by_side([lab.untrained_levels() for lab in sides.labs])
        return {name: float(value) for name, value in levels.items()}

    @property
    def curves(self) -> "pd.DataFrame":
        """A row for each sampled step, up to the present, with a column for `step` and for each measure.

        The steps are its index too, so that a column is plotted against them.
        """
        import pandas as pd  # it is slow to import

        sides = self._session.sides
        tables = []
        for lab in sides.labs:
            columns = lab.curves.table(lab.step, lab.meaningful_measures())
            steps = columns.pop("step")
            tables.append({name: pd.Series(values, steps, float) for name, values in columns.items()})
        steps = sorted({self.step}.union(*(lab.curves.steps.tolist() for lab in sides.labs)))
        return pd.DataFrame({"step": steps} | sides.by_side(tables), index=steps)

    @property
    def learner(self) -> Any:
        """A copy of the learner as it is now. Nothing that is done to it can spoil the run's history.

        In the model lab it has the attributes of the user's class. A classifier answers with an index into
        its `class_names`. A model answers one input with its pictures, and gives a batch's `codes`.
        """
        return deepcopy(self._session.lab.learner)

    @property
    def inputs(self) -> np.ndarray:
        """The patterns as the learner is shown them, scaled and without noise: a flat row for each."""
        patterns = self._pattern_source.patterns
        return patterns.values.reshape(len(patterns), -1).copy()

    def scale(self, rows: ArrayLike) -> np.ndarray:
        """Put new rows, in the units of the run's data, on the learner's scale: a flat row for each.

        A DataFrame's columns are matched by name. Unused ones are dropped, and gaps are filled.
        """
        from tuisniff.api.scaling import scaled  # it imports pandas, which is slow

        return scaled(self._pattern_source, rows)

    @property
    def _pattern_source(self) -> PatternSource:
        source = self._session.lab.source
        if not isinstance(source, PatternSource):
            raise UserError(f"the {self.lab} lab makes its inputs as it goes, so it has no set of them")
        return source

    # Going on.

    def go(self, steps: int) -> Self:
        """Take more steps. After Ctrl+C, or a mistake in a rule, the run is left at its last whole step."""
        for _ in self.going(steps):
            pass
        return self

    def going(self, steps: int) -> Iterator[int]:
        """Take more steps, and yield how many are done about ten times a second."""
        steps = _as_steps(steps)
        session = self._session
        done = 0
        while done < steps:
            try:
                done += session.advance(steps - done, BATCH_SECONDS)
            except KeyboardInterrupt:  # it may have left a step half done
                now = session.now
                session.playhead.restore(session.timeline.snapshot_before(now))
                session.seek(now)
                raise
            yield done

    def tune(self, **settings: Any) -> Self:
        """Change some parameters from here on. If that starts the learner afresh, a warning says so."""
        if notice := tune(self._session, settings):
            warnings.warn(notice, stacklevel=2)
        return self

    # Keeping and showing it.

    def save(self, where: AnyPath | int) -> Path | None:
        """Write it to a file or a slot. If that replaces a save, return the path of its copy in the trash."""
        return saving.save(self._session, saving.save_target(str(where)))

    def export(
        self,
        path: AnyPath,
        *,
        step: int | None = None,
        view: str | None = None,
        pane: str | None = None,
        size: Size | str | None = None,
        theme: str | None = None,
        progress: Callable[[float], object] = lambda share: None,
    ) -> Path | None:
        """Write a picture, a film, a page, a table or arrays, as the path's extension says.

        The options are those of `tuisniff export`. If it replaces a file, return the path of that file's
        copy in the trash.
        """
        from tuisniff.studies.export import Figure, export

        session = self._session
        light = _choose("theme", theme, ("dark", "light")) == "light"
        views = session.sides.board.view(Look()).VIEWS
        look = Look(views.index(_choose("view", view, views)))
        figure = Figure(look, pane or "", as_size(size), light)
        if step is not None:
            step = _as_steps(step)
        elif not session.now.step:  # an example is saved at step 0, with nothing to show yet
            step = session.timeline.end.step
        path = expand(os.fspath(path))
        check_writable(path)

        present = session.playhead.take_snapshot()
        try:
            return overwrite(path, partial(export, session, figure=figure, step=step, progress=progress))
        finally:  # exporting moves through the history
            session.playhead.goal = None
            session.playhead.restore(present)

    def play(self) -> Self:
        """Open it on the screen. When you quit, the run is as you left it there."""
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise UserError("playing needs a terminal; save the run, and open it in one with `tuisniff open`")
        from tuisniff.ui.launch import visit

        self._session = visit(self._session)
        return self


def tune(session: Session, settings: Settings) -> str:
    """Change some of a session's parameters. If that starts its lab afresh, return a notice, or else ""."""
    lab = session.lab
    parameters = lab.parameters
    if isinstance(lab, ScriptedLab):  # the settings may choose another rule, and set its parameters too
        settings = admit_settings(settings, lab.scripts)
        of_source = lab.source.parameters_for(lab.source.data)
        of_learner = lab.parameters_given(lab.settings | settings, lab.scripts)
        parameters = Parameters(*of_source, *of_learner)
    label = session.do(Command("tune", parameters.parse(settings)))
    if session.lab is lab:
        return ""
    return f"{label.lower()}, since what was learned does not carry over"


def _unpickle(save: bytes) -> Run:
    """Open a pickled run. It is trusted, since a pickle can run any code as it is."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "run.sniff")
        path.write_bytes(save)
        return load(path, trust=True)


def _as_steps(steps: Any) -> int:
    """Return a count of steps, which may be written as 1e4."""
    if not isinstance(steps, Real) or not 0 <= float(steps) <= MAX_STEPS or float(steps) % 1:
        raise UserError(f"steps must be a whole number from 0 to {MAX_STEPS:.0e}, not {steps!r:.60}")
    return int(float(steps))


def _is_bundled(script: Script) -> bool:
    return any(script.text == Script.read(path).text for path in textbook().values())


def _choose(noun: str, typed: str | None, choices: tuple[str, ...]) -> str:
    """Return the choice that the user typed, or the first if they typed none. `noun` is for the error."""
    if typed is None:
        return choices[0]
    name = str(typed).strip().lower()
    if name not in choices:
        raise UserError(f"there is no {noun} {typed!r}; choose from {', '.join(choices)}")
    return name
