"""The base class of labs (experiments) whose learning rule, or whole model, is a Python file.

A `Script` is one such file, and its `load` returns the class that it defines. `Scripts` holds those in use,
by name. A file is either built in or a user's, and it declares parameters of its own. A slot is a parameter
that names a file: most labs have only `RULE`. A verb is a method that a user's command may call. It returns a
message, or `Afresh` to have the learner replaced by a new one.
"""

from dataclasses import replace
from typing import Any, ClassVar

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings
from tuisniff.core.state import State
from tuisniff.labkit.commands import verb
from tuisniff.labkit.lab import Afresh, Lab, SourceType
from tuisniff.models.custom.files import Script, Scripts, built_in
from tuisniff.models.custom.kinds import Kind


class ScriptedLab(Lab[SourceType]):
    """A lab whose `RULE` parameter names a file.

    The class's `PARAMETERS` are those under the built-in files. Each lab has its own, for the files in use.
    """

    KIND: ClassVar[Kind]  # the kind of file that the lab takes, with the names of the built-in ones
    OTHER_KINDS: ClassVar[tuple[Kind, ...]] = ()  # those of any more files that it runs at the same time

    def __init__(self, seed: int, settings: Settings, data: State, scripts: Scripts | None = None) -> None:
        scripts = Scripts() if scripts is None else scripts
        self.PARAMETERS = self.parameters_given(settings, scripts)
        for slot in self.slots():
            choice = self.PARAMETERS[slot]
            if script := scripts.get(choice.parse(settings.get(slot, choice.default))):
                _refuse_clashes(script, self.SOURCE.parameters_for(data))
        super().__init__(seed, settings, data, scripts)

    @classmethod
    def slots(cls) -> dict[str, Kind]:
        """Return the kind of file that each slot takes, by the slot's name. `RULE` is the first."""
        return {cls.RULE: cls.KIND} | {kind.parameter: kind for kind in cls.OTHER_KINDS}

    @classmethod
    def slot_of(cls, parameter: Parameter) -> str | None:
        """Return the slot whose built-in files declare one of the class's `PARAMETERS`.

        Return None if it is the learner's own, and so outlasts a change of file.
        """
        return cls.RULE if parameter.rules else None  # `rules` names the files that it belongs to, if any

    @classmethod
    def parameters_given(cls, settings: Settings, scripts: Scripts) -> Parameters:
        """Return the learner's parameters under the files that `settings` name.

        A user's file puts its own parameters in the place of the built-in files'.
        """
        choices = {slot: cls._choice(slot, settings, scripts) for slot in cls.slots()}
        own = {}  # the parameters of each slot that has a user's file
        replaced: set[str] = set()  # the built-in files of those slots
        for slot, kind in cls.slots().items():
            name = choices[slot].parse(settings.get(slot, choices[slot].default))
            if name not in kind.built_in:
                own[slot] = scripts.load(name).PARAMETERS
                replaced.update(kind.built_in)

        parameters: list[Parameter] = []  # `Parameters` keeps one of each name, in its first place
        for parameter in cls.PARAMETERS:
            owner = cls.slot_of(parameter)
            if owner in own:
                parameters.extend(own[owner])
            elif replaced.intersection(parameter.rules):  # the user's file may need it as well
                parameters.append(replace(parameter, rules=()))
            else:
                parameters.append(parameter)
        return Parameters(*parameters, *(each for slot in own for each in own[slot]), *choices.values())

    @classmethod
    def _choice(cls, slot: str, settings: Settings, scripts: Scripts) -> Parameter:
        """Return a slot's parameter, with every file that could be chosen. Refuse one of another kind."""
        kind = cls.slots()[slot]
        choice = replace(cls.PARAMETERS[slot], choices=tuple(scripts.names(kind)))
        wanted = str(settings.get(slot, choice.default))
        if wanted in scripts and wanted not in choice.choices:
            other = scripts[wanted].kind
            raise UserError(f"{wanted} is a {other.noun}, not a {kind.noun}; give it in place of the lab")
        return choice

    def script_in(self, slot: str) -> Script | None:
        """Return the file that is in use in a slot, unless it is a built-in one."""
        return self.scripts.get(self.settings[slot])

    def file_in(self, slot: str) -> Script:
        """Return the file that is in use in a slot, whoever wrote it."""
        return self.script_in(slot) or built_in(self.settings[slot])

    @property
    def script(self) -> Script | None:
        """The rule's file, unless it is a built-in one."""
        return self.script_in(self.RULE)

    @property
    def rule_script(self) -> Script:
        """The rule's file, whoever wrote it."""
        return self.file_in(self.RULE)

    @property
    def learner_settings(self) -> Settings:
        """The settings to build the learner with: a built-in file by its name, and any other as its class."""
        scripts = {slot: self.script_in(slot) for slot in self.slots()}
        return super().learner_settings | {slot: script.load() for slot, script in scripts.items() if script}

    @property
    def initial_settings(self) -> Settings:
        """The settings that only affect a new learner, including any that the rule's `reset` read."""
        read = {name: self.settings[name] for name in self.learner.read_by_reset}
        return super().initial_settings | read

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        """Change some settings. A change of file starts afresh, unless both files are built in."""
        files = {slot: self.settings[slot] for slot in self.slots()}
        chosen = {slot: changes[slot] for slot in files if changes.get(slot, files[slot]) != files[slot]}
        if chosen:
            new_parameters = self.parameters_given(files | chosen, self.scripts)
            chosen = new_parameters.parse(chosen)
            swapped = [slot for slot, name in chosen.items() if self.script_in(slot) or name in self.scripts]
            if swapped:
                label = ", ".join(f"{slot} {name}" for slot, name in chosen.items())
                kept = self._lasting_settings(swapped)
                return Afresh(f"Started afresh with {label}", kept | changes, self.source.data)
            self.PARAMETERS = new_parameters
        return super().tune(**changes)

    @verb
    def switch(self, name: str) -> str | Afresh:
        """Turn a setting on or off, if the file in use has it.

        A missing switch is no error, since commands given under one file may be replayed under another.
        """
        if self.script and name not in self.settings:
            return f"{self.script.code.filename} has no {name.replace('_', ' ')} to switch"
        return super().switch(name)

    def _lasting_settings(self, slots: list[str]) -> Settings:
        """Return the settings, less those that belong to the files in some slots."""
        declared = type(self).PARAMETERS
        dropped = {parameter.name for parameter in declared if self.slot_of(parameter) in slots}
        for script in filter(None, map(self.script_in, slots)):
            dropped.update(parameter.name for parameter in script.load().PARAMETERS)
        dropped -= {parameter.name for parameter in declared if self.slot_of(parameter) is None}
        return {name: value for name, value in self.settings.items() if name not in dropped}


def _refuse_clashes(script: Script, of_source: Parameters) -> None:
    """Refuse a rule that has a parameter with the name of one of the source's.

    It would take the place of the source's, and so choose what the rule is shown.
    """
    for parameter in script.load().PARAMETERS:
        if parameter.name in of_source:
            cause = f"the lab has a parameter called {parameter.name}; choose another name"
            # The error points at the line of the file that declares the parameter.
            raise script.code.mistake(script.code.line_of(f"{parameter.name} = param"), cause)
