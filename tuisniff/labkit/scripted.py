"""The base class of labs (experiments) whose learning rule, or whole model, is a Python file.

A `Script` is one such file, and its `load` returns the class that it defines. `Scripts` holds those in use,
by name. A file is either built in or a user's, and it declares parameters of its own. A verb is a method that
a user's command may call. It returns a message, or `Afresh` to have the learner replaced by a new one.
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

    The class's `PARAMETERS` are those under the built-in files. Each lab has its own, for the file in use.
    """

    KIND: ClassVar[Kind]  # the kind of file that the lab takes, with the names of the built-in ones

    def __init__(self, seed: int, settings: Settings, data: State, scripts: Scripts | None = None) -> None:
        scripts = Scripts() if scripts is None else scripts
        self.PARAMETERS = self.parameters_given(settings, scripts)
        rule_parameter = self.PARAMETERS[self.RULE]
        name = rule_parameter.parse(settings.get(self.RULE, rule_parameter.default))
        if script := scripts.get(name):
            _refuse_clashes(script, self.SOURCE.parameters_for(data))
        super().__init__(seed, settings, data, scripts)

    @classmethod
    def is_shared(cls, parameter: Parameter) -> bool:
        """Whether one of the class's `PARAMETERS` is the learner's own, and so outlasts a change of file."""
        return not parameter.rules  # `rules` names the rules that a parameter belongs to, if any

    @classmethod
    def parameters_given(cls, settings: Settings, scripts: Scripts) -> Parameters:
        """Return the learner's parameters under the file that `settings` name.

        A user's file puts its own parameters in the place of the built-in files'.
        """
        rule_parameter = replace(cls.PARAMETERS[cls.RULE], choices=tuple(scripts.names(cls.KIND)))
        wanted = str(settings.get(cls.RULE, rule_parameter.default))
        if wanted in scripts and wanted not in rule_parameter.choices:
            other = scripts[wanted].kind
            raise UserError(f"{wanted} is a {other.noun}, not a {cls.KIND.noun}; give it in place of the lab")
        name = rule_parameter.parse(wanted)
        if name in cls.KIND.built_in:
            return Parameters(*cls.PARAMETERS, rule_parameter)

        own = scripts.load(name).PARAMETERS
        parameters: list[Parameter] = []
        for parameter in cls.PARAMETERS:
            if cls.is_shared(parameter):
                parameters.append(replace(parameter, rules=()))
            else:
                parameters.extend(own)  # `Parameters` keeps one of each name, in its first place
        return Parameters(*parameters, *own, rule_parameter)

    @property
    def script(self) -> Script | None:
        """The file in use, unless it is a built-in one."""
        name = self.settings[self.RULE]
        return None if name in self.KIND.built_in else self.scripts[name]

    @property
    def rule_script(self) -> Script:
        """The file in use, whoever wrote it."""
        return self.script or built_in(self.settings[self.RULE])

    @property
    def learner_settings(self) -> Settings:
        """The settings to build the learner with: a built-in rule by its name, and any other as its class."""
        chosen = {self.RULE: self.script.load()} if self.script else {}
        return super().learner_settings | chosen

    @property
    def initial_settings(self) -> Settings:
        """The settings that only affect a new learner, including any that the rule's `reset` read."""
        read = {name: self.settings[name] for name in self.learner.read_by_reset}
        return super().initial_settings | read

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        """Change some settings. A change of rule starts afresh, unless both rules are built in."""
        chosen = changes.get(self.RULE, self.settings[self.RULE])
        if chosen != self.settings[self.RULE]:
            new_parameters = self.parameters_given({self.RULE: chosen}, self.scripts)
            chosen = new_parameters[self.RULE].parse(chosen)
            if self.script or chosen not in self.KIND.built_in:
                kept = self._lasting_settings()
                return Afresh(f"Started afresh with {self.RULE} {chosen}", kept | changes, self.source.data)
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

    def _lasting_settings(self) -> Settings:
        """Return the source's settings, and those that the learner has under any file."""
        shared = {parameter.name for parameter in type(self).PARAMETERS if self.is_shared(parameter)}
        return {
            name: value
            for name, value in self.settings.items()
            if name in shared or name not in self.PARAMETERS
        }


def _refuse_clashes(script: Script, of_source: Parameters) -> None:
    """Refuse a rule that has a parameter with the name of one of the source's.

    It would take the place of the source's, and so choose what the rule is shown.
    """
    for parameter in script.load().PARAMETERS:
        if parameter.name in of_source:
            cause = f"the lab has a parameter called {parameter.name}; choose another name"
            # The error points at the line of the file that declares the parameter.
            raise script.code.mistake(script.code.line_of(f"{parameter.name} = param"), cause)
