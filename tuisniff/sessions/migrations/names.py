"""Turns format 3 into 4, by renaming what a user had called by a name that tuisniff has since taken.

A script is the text of a user's rule. Its name, and those of its parameters, also stand in the settings, in
the arguments of logged commands, and in the states of snapshots.
"""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from tuisniff.models.custom.files import Script, Scripts
from tuisniff.models.custom.kinds import POOLING
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import LogEntry

TAKEN_FILES = ("htm", "contexts", "ngram", "echo", "lexicon", "completion")
TAKEN_PARAMETERS = (  # in the pooling lab
    *("memory", "feedback", "reading", "spaces"),
    *("contexts_boldness", "contexts_length", "contexts_rate", "contexts_settling"),
    *("echo_drive", "echo_gain", "echo_rate", "echo_units"),
    *("ngram_caution", "ngram_length"),
)
PREFIX = "my_"
DECLARATION = r"^([ \t]+){}(?=\s*(:[^=\n]+)?=\s*(\w+\.)?param\()"


class Taken(NamedTuple):
    """The taken names that one save uses."""

    files: set[str]
    parameters: set[str]

    def renamed(self, values: dict[str, Any], *prefixes: str) -> dict[str, Any]:
        """Rename the settings among `values`, whose keys are a setting's name after one of `prefixes`."""
        result = dict(values)
        for prefix in prefixes:
            for name in sorted(self.parameters):
                if prefix + name in result:
                    result[prefix + PREFIX + name] = result.pop(prefix + name)
            for slot in "rule", "model":
                if str(result.get(prefix + slot)) in self.files:
                    result[prefix + slot] = PREFIX + result[prefix + slot]
        return result

    def renamed_entry(self, entry: LogEntry) -> LogEntry:
        arguments = self.renamed(entry.command.arguments, "", "settings.")
        if entry.command.verb == "switch" and str(arguments.get("name")) in self.parameters:
            arguments["name"] = PREFIX + arguments["name"]
        return replace(entry, command=replace(entry.command, arguments=arguments))

    def renamed_setup(self, setup: Setup) -> Setup:
        scripts = Scripts()
        for name, script in setup.scripts.items():
            new_name = PREFIX + name if name in self.files else name
            scripts[new_name] = _with_own_parameters(replace(script, name=new_name))
        settings = self.renamed(setup.settings, "")
        return replace(setup, settings=settings, dormant=self.renamed(setup.dormant, ""), scripts=scripts)


def free_taken_names(saved: SavedSession) -> SavedSession:
    """Put `PREFIX` before each such name, and say so in the notice."""
    scripts = saved.setup.scripts
    parameters = {name for script in scripts.values() for name in _taken_parameters(script)}
    taken = Taken(scripts.keys() & TAKEN_FILES, parameters)
    names = sorted([*taken.files, *taken.parameters])
    if not names:
        return saved

    snapshots = [
        replace(snapshot, state=taken.renamed(snapshot.state, "A.settings.", "B.settings."))
        for snapshot in saved.snapshots
    ]
    changes = ", ".join(f"{name} is now {PREFIX}{name}" for name in names)
    return replace(
        saved,
        setup=taken.renamed_setup(saved.setup),
        log=tuple(map(taken.renamed_entry, saved.log)),
        snapshots=tuple(snapshots),
        notice=f"{saved.notice} tuisniff has taken some names, so your {changes}".strip(),
    )


def _taken_parameters(script: Script) -> list[str]:
    if script.kind != POOLING:
        return []
    return [
        name for name in TAKEN_PARAMETERS if re.search(DECLARATION.format(name), script.text, re.MULTILINE)
    ]


def _with_own_parameters(script: Script) -> Script:
    """Return the script with its taken parameters renamed. That parts it from the user's file."""
    for name in _taken_parameters(script):
        text = re.sub(DECLARATION.format(name), rf"\1{PREFIX}{name}", script.text, flags=re.MULTILINE)
        script = Script(script.name, re.sub(rf"\bself\.{name}\b", f"self.{PREFIX}{name}", text))
    return script
