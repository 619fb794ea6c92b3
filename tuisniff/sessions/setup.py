"""How a session starts: its lab, seed, settings and data.

A lab is one kind of experiment, which is a learner with its source of inputs. The registry has a `LabEntry`
for each, with its name and its class. The pooling lab learns words, and the series lab learns tables of
numbers. A script is the text of a learning rule that came from a file.
"""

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

LEAST_TABLE = 21  # numbers in a file for the pooling lab; fewer may be meant as words


@dataclass(frozen=True, eq=False)
class Setup:
    """All that is needed to build a lab as it is at step 0."""

    lab: str
    seed: int
    settings: Settings
    data: State
    scripts: Scripts = field(default_factory=Scripts)  # it grows as rules from files are tried
    dormant: Settings = field(default_factory=dict)  # the user's values that an edited rule cannot take
    # The lab that was built to check the setup, until the first `build` takes it.
    _prebuilt: list[Lab] = field(default_factory=list, init=False)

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
        """Read the data at `path`, check the settings, and fill in those that are left out.

        `size` is the width and height of an input, and `column` is the column of a table to read.
        """
        settings = settings or {}
        entry = find_lab(lab) if "reading" in settings else lab_for(lab, path)  # numbers may be tokens
        lab_class = entry.lab_class
        path = path or lab_class.default_data(settings, Scripts() if scripts is None else scripts)
        if path and not path.exists():  # the name of a bundled set will do
            path = _named_set(path, lab_class.SOURCE.library())
        data, suited_settings = read(entry, path, size, column)
        if entry.name != find_lab(lab).name:  # the file has sent it to another lab
            try:
                Parameters(*lab_class.SOURCE.parameters_for(data), *lab_class.PARAMETERS).parse(settings)
            except UserError as error:
                raise UserError(f"a table opens in the series lab, where {error}") from None
        return cls.of_data(entry, seed, data, suited_settings | settings, scripts)

    @classmethod
    def of_data(
        cls, entry: LabEntry, seed: int, data: State, settings: Settings, scripts: Scripts | None
    ) -> "Setup":
        """Check the settings for data that has been read, and fill in those that are left out."""
        data, settings = entry.lab_class.reread(data, settings)
        lab = find_lab(entry.name).for_data(data).lab_class(seed, settings, data, scripts)
        if lab.own_measures.mistake:
            raise lab.own_measures.mistake
        return cls._from_lab(entry.name, lab, {})

    @classmethod
    def _from_lab(cls, name: str, lab: Lab, dormant: Settings) -> "Setup":
        """Record every setting of a new lab, so that a later release's defaults cannot change a replay."""
        setup = cls(name, lab.seed, dict(lab.settings), lab.source.data, lab.scripts, dormant)
        setup._prebuilt.append(lab)
        return setup

    def settled(self) -> "Setup":
        """Return this setup with the settings that were left out filled in."""
        return self._from_lab(self.lab, self.build(), self.dormant)

    def build(self) -> Lab:
        """Return a new lab. A parameter that is newer than the setup gets the value that it had before."""
        if self._prebuilt:
            return self._prebuilt.pop()
        lab_class = self.entry_for(self.data).lab_class
        return lab_class(self.seed, lab_class.PARAMETERS.completed(self.settings), self.data, self.scripts)

    def entry_for(self, data: State) -> LabEntry:
        """Return the registry's entry for the lab that runs `data`. It is usually this setup's own lab.

        A save of format 1 may hold both words and series, and its data then names the lab.
        """
        return find_lab(data.get("lab", self.lab)).for_data(data)


def _named_set(name: Path, library: list[Path]) -> Path:
    """Return the file of the library that has this name. If the name is a path's, return it as it is."""
    known = {path.stem: path for path in reversed(library)}
    if str(name) in known:
        return known[str(name)]
    if known and str(name) == name.stem:
        raise UserError(f"No such file or directory: {name}; the sets are {', '.join(sorted(known))}")
    return name


def lab_for(lab: str, path: Path | None) -> LabEntry:
    """Return the lab that opens a file. The pooling lab hands tables on to the series lab."""
    entry = find_lab(lab)
    if entry.name == "pooling" and path and is_table(path, least=LEAST_TABLE):
        return find_lab("series")
    return entry


def read(
    entry: LabEntry, path: Path | None, size: Size | None, column: str | None = None
) -> tuple[State, Settings]:
    """Read a lab's data from a file. Return it, with the settings that suit it."""
    if column is None:
        return entry.lab_class.read(path, size)
    from tuisniff.labkit.sources.cloud import PatternsOrPoints
    from tuisniff.labkit.sources.series import SeriesSource

    source = entry.lab_class.SOURCE
    if path and issubclass(source, PatternsOrPoints):
        return source.read_by_column(path, size, column)
    if path is None or source is not SeriesSource:
        raise UserError(
            "--column chooses a column of a table: the series in lab 8, or the classes in the bank or lab 9"
        )
    return SeriesSource.read(path, size, column)
