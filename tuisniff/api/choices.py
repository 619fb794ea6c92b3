"""Finds the code that a caller has chosen by a name, a file or a class. To choose it is consent to run it.

A `Script` holds the text of one rule or model, and `Scripts` holds those of a session, by name.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.labs import LABS
from tuisniff.models.custom.classes import script_of
from tuisniff.models.custom.files import Scripts
from tuisniff.models.custom.kinds import BUILT_IN, CHOOSERS
from tuisniff.models.custom.parameters import RuleMeta


def admit(lab: object, settings: Mapping[str, object]) -> tuple[str, Settings, Scripts]:
    """Return the name of the lab, its settings, and the code that either of them names.

    A rule may be the value of a setting. It may also be given in place of the lab: the lab is then the one
    that the rule is for, with the rule as a setting.
    """
    scripts = Scripts()
    if isinstance(lab, str) and lab.strip().lower() in LABS:
        return lab, admit_settings(settings, scripts), scripts
    name = admit_one(lab, scripts)
    kind = scripts[name].kind if name in scripts else BUILT_IN.get(name)
    if kind is None:  # it is refused later, with a list of the labs
        return name, admit_settings(settings, scripts), scripts
    return kind.lab, {kind.parameter: name} | admit_settings(settings, scripts), scripts


def admit_settings(settings: Mapping[str, object], scripts: Scripts) -> Settings:
    """Add to `scripts` the code that the settings choose, and return them with its name in its place."""
    admitted: Settings = {}
    for name, value in settings.items():
        normal_name = name.strip().lower()
        if normal_name in CHOOSERS:
            admitted[normal_name] = admit_one(value, scripts)
        else:
            admitted[name] = value
    return admitted


def admit_one(choice: object, scripts: Scripts) -> str:
    """Add a name, a file or a class to `scripts`, and return what a setting calls it."""
    if isinstance(choice, str | os.PathLike):
        return scripts.admit(os.fspath(choice))
    if isinstance(choice, RuleMeta):
        return _admit_class(choice, scripts)
    if isinstance(type(choice), RuleMeta):
        raise UserError(f"give the class {type(choice).__name__} itself, and not an instance of it")
    what = f"the class {choice.__name__}" if isinstance(choice, type) else f"{choice!r:.60}"
    raise UserError(f"{what} is not a name, a file, or a class that extends Rule, Model or another of ours")


def _admit_class(rule: RuleMeta, scripts: Scripts) -> str:
    """Keep the script of a class, and return its name. That is numbered if another script has it."""
    script = script_of(rule)
    if script.is_built_in:
        return script.name
    if scripts.get(script.name, script).text != script.text:  # the history was made with that one
        numbered = (f"{script.name}-{number}" for number in count(2))
        script = replace(script, name=next(name for name in numbered if name not in scripts))
    scripts[script.name] = script
    return script.name
