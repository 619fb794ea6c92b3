"""Write the pages that list every key, parameter, measure and fact: `python -m scripts.reference`."""

import os
import re
import textwrap
from inspect import cleandoc, getdoc, getfile, signature
from pathlib import Path

from tuisniff.labs import LABS
from tuisniff.models.custom.files import built_in, find_rule
from tuisniff.models.custom.kinds import BUILT_IN, MODEL
from tuisniff.models.pooler.parameters import SHARED, SIZES
from tuisniff.sessions.setup import Setup
from tuisniff.ui.actions import keymap
from tuisniff.ui.dialogs.help import ORDER

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs" / "reference"
PARAMETER_COLUMNS = ("Name", "Default", "Range", "Meaning")

KEYS = """# Keys

`?` lists these on the screen, and `:` searches them. The names are for
[remapping](terminals.md#the-config-file). While the drawing pad or another tool is open, its keys come first.
With a mouse, you can click a tab, a hint, a pattern or a neuron, drag on the pad or the timeline, and scroll.
"""
PARAMETERS = """# Parameters

Change these with `t`, or at the start with `--set NAME=VALUE`. Changing one marked ↺ starts the lab afresh,
which `z` undoes. A rule's own parameters are declared in its file, with their defaults, ranges and meanings.
The stack has those of the bank's rules. The range of `use_first` follows the data, and photographs add
[`patches`](patterns.md#photographs).
"""
MEASURES = """# Measures

`run`, `sweep`, exports and missions report these. A title in brackets is the screen's. A measure with no
meaning for the data is left out, and a mission that asks for it gets 0.
"""
FACTS = """# Facts and verbs

A [mission](missions.md) can ask about these facts, as well as about [measures](measures.md) and numeric
parameters. Its scripts and controls are made of the verbs.
"""


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def table(columns, rows):
    lines = ["| " + " | ".join(line) + " |\n" for line in (columns, *rows)]
    return "\n" + lines[0] + "|---" * len(columns) + "|\n" + "".join(lines[1:])


def key_row(action, place=""):
    return f"`{action.shown_key}`{place}", action.label, f"`{action.name}`"


def key_section(title, actions):
    """An action with no label shares the row of a neighbour, as the left arrow shares the right one's."""
    rows = [key_row(each) for each in actions if each.label and not each.name.startswith("lab_")]
    if opening := [each for each in actions if each.name.startswith("lab_")]:
        span = f"`{opening[0].shown_key}-{opening[-1].shown_key}`"
        rows.insert(0, (span, "Open a lab", listed(each.name for each in opening)))
    section = f"\n## {title}\n" + table(["Key", "Action", "Name"], rows)
    if unlabelled := [each.name for each in actions if not each.label]:
        section += paragraphs(f"Also {listed(unlabelled)}.")
    return section


def labs_own_keys(actions):
    """Actions that have no key of their own are only named, for remapping."""
    rows = []
    in_menu = []
    for action in (action for lab in LABS.values() for action in actions.own(lab)):
        if action.shown_key == actions["extras"].shown_key:
            in_menu.append(action.name)
        else:
            rows.append(key_row(action, place=" while drawing" if action.tool else ""))
    section = "\n## In one lab\n\nEach name starts with its lab.\n" + table(["Key", "Action", "Name"], rows)
    return section + paragraphs(f"The rest are in the menu under `x`: {listed(in_menu)}.")


def keys():
    actions = keymap({})
    shared = [action for action in actions.shared.values() if any(action.keys)]
    groups = {group: [action for action in shared if action.group == group] for group in ORDER}
    sections = [key_section(title, members) for title, members in groups.items() if members]
    in_tours = [action.name for action in shared if action.tool == "tour"]
    sections.append(f"\n## In a tour\n\n{listed(in_tours)}.\n")
    return KEYS + "".join(sections) + labs_own_keys(actions)


def parameter_row(parameter, value):
    return (
        f"`{parameter.name}` ↺" if parameter.rebuilds or parameter.initial else f"`{parameter.name}`",
        parameter.show(value),
        parameter.allowed.split(" from ")[-1].replace(" or ", ", "),
        f"{parameter.help} ({', '.join(parameter.rules)})" if parameter.rules else parameter.help,
    )


def declared_elsewhere(name):
    """The names of a lab's parameters that the page does not explain, by the file that does."""
    files = {
        f"rules/{rule}.py": built_in(rule).load().PARAMETERS
        for rule, kind in BUILT_IN.items()
        if kind.lab == name
    }
    if name == "pooling":
        files["tuisniff/models/pooler/parameters.py"] = [each for each in SHARED if each.name not in SIZES]
    if name == "model":
        files[f"rules/{MODEL.default}.py"] = find_rule(MODEL, MODEL.default).PARAMETERS
    return {file: [each.name for each in declared] for file, declared in files.items() if list(declared)}


def parameters(labs):
    """The bank comes first, and the other labs leave out what they share with it."""
    rows = {
        name: {p.name: parameter_row(p, lab.settings[p.name]) for p in lab.parameters if len(p.choices) != 1}
        for name, lab in labs.items()
    }
    in_all = {
        key: row for key, row in rows["bank"].items() if all(row in own.values() for own in rows.values())
    }
    of_banks_rules = set().union(*declared_elsewhere("bank").values())
    page = f"{PARAMETERS}\n## Every lab\n" + table(PARAMETER_COLUMNS, in_all.values())
    for name, own in rows.items():
        files = declared_elsewhere(name)
        shared = [key for key, row in own.items() if name != "bank" and rows["bank"].get(key) == row]
        left_out = set().union(in_all, shared, *files.values())
        page += f"\n## {name}\n"
        page += table(PARAMETER_COLUMNS, (own[key] for key in own if key not in left_out))
        for file, names in files.items():
            page += paragraphs(f"In [`{file}`](../../{file}): {listed(names)}.")
        if from_bank := [key for key in shared if key not in in_all and key not in of_banks_rules]:
            page += paragraphs(f"As in the bank: {listed(from_bank)}.")
    return page


def paragraphs(prose):
    """Return indented Markdown as paragraphs of the page, each after a blank line."""
    if not prose:
        return ""
    wrapper = textwrap.TextWrapper(120, break_long_words=False, break_on_hyphens=False)
    return "".join(f"\n{wrapper.fill(paragraph)}\n" for paragraph in cleandoc(prose).strip().split("\n\n"))


def first_sentence(definition):
    """A next sentence that starts with "This" completes it, and so stays."""
    return re.split(r"(?<=\.) (?!This )", definition)[0]


def source_link(function):
    path = Path(getfile(function)).relative_to(ROOT).as_posix()
    return f"[in full](../../{path})"


def measure_row(measure):
    on_screen = f" ({measure.label})" if measure.label else ""
    return f"`{measure.name}`{on_screen}", first_sentence(measure.definition)


def measures(labs):
    """A measure that several labs share is defined under the first of them."""
    page = MEASURES
    defined = []
    for name, lab in labs.items():
        every = type(lab).MEASURES  # an instance may have only those that apply to it
        own = [measure for measure in every.declared.values() if measure not in defined]
        own += lab.own_measures.declared()
        defined += own
        page += f"\n## {name}\n"
        page += paragraphs(every.introduction)
        page += table(["Measure", f"Definition ({source_link(own[0].function)})"], map(measure_row, own))
        page += paragraphs(every.details)
    return page


def call(name, function):
    """How a fact or a verb is called, without the lab that it is called on."""
    _, *arguments = signature(function).parameters.values()
    return f"{name}({', '.join('...' if each.kind == each.VAR_KEYWORD else each.name for each in arguments)})"


def facts(labs):
    verbs = {name: {call(*verb) for verb in lab.verbs().items()} for name, lab in labs.items()}
    shared = set.intersection(*verbs.values())
    page = f"{FACTS}\nEvery lab has the verbs {listed(sorted(shared))}.\n"
    for name in labs:
        page += f"\n## {name}\n\nMore verbs: {listed(sorted(verbs[name] - shared))}.\n"
        entry = LABS[name]
        if entry.own_facts:
            page += table(["Fact", "Meaning"], fact_rows(entry))
        if entry.variant:
            page += table([f"Fact, when {entry.variant.topic}", "Meaning"], fact_rows(entry.variant))
    return page


def fact_rows(entry):
    return [[f"`{call(key, fact)}`", getdoc(fact).split("\n")[0]] for key, fact in entry.own_facts.items()]


def pages():
    labs = {name: Setup.of(name).build() for name in LABS}
    reading = Setup.of("pooling", settings={"reading": "text"}).build()  # pooling, on running text
    texts = {
        "keys.md": keys(),
        "parameters.md": parameters(labs),
        "measures.md": measures(labs | {"reading": reading}),
        "facts.md": facts(labs),
    }
    return {REFERENCE / name: text for name, text in texts.items()}


def main():
    os.environ["TUISNIFF_HOME"] = os.devnull  # or the user's own rules would be listed
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
