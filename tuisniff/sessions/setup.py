"""How a session starts."""

from dataclasses import dataclass, field
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings, Size
from tuisniff.core.state import State
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.registry import LabEntry
from tuisniff.labs import find_lab
from tuisniff.models.custom.files import Scripts
from tuisniff.stimuli.reading import is_table


@dataclass(frozen=True, eq=False)
class Setup:
    lab: str
    seed: int
    settings: Settings
    data: State
    scripts: Scripts = field(default_factory=Scripts)  # it grows as rules from files are tried
    dormant: Settings = field(default_factory=dict)  # values that the user set; see `revisions.py`
    _trial: list[Lab] = field(default_factory=list, init=False)  # built to check it, for the first `build`

    @classmethod
    def of(
        cls,
        lab: str,
        seed: int = 0,
        path: Path | None = None,
        size: Size | None = None,
        settings: Settings | None = None,
        scripts: Scripts | None = None,
        column: str | None = None,
    ) -> "Setup":
        entry = lab_for(lab, path)
        kind = entry.lab_class
        if path and not path.exists():  # the name of a bundled set will do
            path = next((known for known in kind.SOURCE.library() if known.stem == str(path)), path)
        data, suited = read(entry, path, size, column)
        if entry.name != find_lab(lab).name:
            try:
                Parameters(*kind.SOURCE.parameters_for(data), *kind.PARAMETERS).parse(settings or {})
            except UserError as error:
                raise UserError(f"a table opens in the series lab, where {error}") from None
        return cls._around(entry.name, kind(seed, suited | (settings or {}), data, scripts), {})

    @classmethod
    def _around(cls, name: str, lab: Lab, dormant: Settings) -> "Setup":
        """Every setting is recorded, so that a later release's defaults cannot change a replay."""
        setup = cls(name, lab.seed, dict(lab.settings), lab.source.data, lab.scripts, dormant)
        setup._trial.append(lab)
        return setup

    def settled(self) -> "Setup":
        """With the settings that were left out filled in."""
        return self._around(self.lab, self.build(), self.dormant)

    def build(self) -> Lab:
        if self._trial:
            return self._trial.pop()
        kind = self.entry_for(self.data).lab_class
        return kind(self.seed, kind.PARAMETERS.former(self.settings) | self.settings, self.data, self.scripts)

    def entry_for(self, data: State) -> LabEntry:
        """A session from format 1 may hold both words and series, and its data then names the lab."""
        return find_lab(data.get("lab", self.lab))


def lab_for(lab: str, path: Path | None) -> LabEntry:
    """The lab that opens a file. The pooling lab hands tables on."""
    entry = find_lab(lab)
    if entry.name == "pooling" and path and is_table(path, least=21):  # fewer numbers may be meant as words
        return find_lab("series")
    return entry


def read(
    entry: LabEntry, path: Path | None, size: Size | None, column: str | None = None
) -> tuple[State, Settings]:
    if column is None:
        return entry.lab_class.read(path, size)
    from tuisniff.labkit.sources.series import SeriesSource

    if entry.lab_class.SOURCE is not SeriesSource or path is None:
        raise UserError(
            "--column chooses a column of a series, as in: tuisniff series --data FILE.csv --column NAME"
        )
    return SeriesSource.read(path, size, column)
