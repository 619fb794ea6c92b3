from math import inf

import pytest

from tests.terminal import Terminal
from tuisniff.core.errors import UserError
from tuisniff.labs import LABS
from tuisniff.ui.actions import keymap
from tuisniff.ui.preferences import parse_bandwidth, read_preferences


@pytest.fixture
def config(home):
    home.mkdir()
    return home / "config.toml"


def test_the_theme_and_colour_mode_persist_and_keys_are_remapped(config):
    config.write_text('# mine\n[keys]\nlinger = ["J", "f2"]  # nearer\n')
    with Terminal() as terminal:
        terminal.shows("J linger")
        terminal.send("lJ\x1bOQTC")
        terminal.shows("Colours: 16")
        assert "step 2 " in terminal.text
    assert all(words in config.read_text() for words in ("# mine", "# nearer"))
    with Terminal(COLORTERM="truecolor") as terminal:
        terminal.shows("Neurons")
        assert terminal.screen.buffer[0][0].bg == "brightwhite"
        assert b"38;2;" not in terminal.output


def test_an_option_overrides_the_file(config):
    config.write_text('\ufeffcolours = 16\ntheme = "Light"\r\n')
    preferences = read_preferences(colours=None, theme="dark")
    assert (preferences.colours, preferences.theme) == ("16", "dark")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('theme = "blue"', "one of dark, light"),
        ('them = "dark"', "no such key as them"),
        ("theme = dark", "line 1"),
        ('bandwidth = "fast"', "such as 30k"),
        ('keys = {lingre = "k"}', "no action 'lingre'"),
        ('keys = {linger = "kk"}', "give linger a key"),
        ('keys = {linger = "k"}', "both linger and anomaly_inject_blob"),
        ('keys = {linger = "b"}', "both linger and brainwash"),
        ('keys = {anomaly_inject_blob = "l"}', "both linger and anomaly_inject_blob"),
    ],
)
def test_a_mistake_in_the_file_is_named(config, text, cause):
    config.write_text(text)
    with pytest.raises(UserError, match=f"config.toml: .*{cause}"):
        keymap(read_preferences().keys)


def test_bandwidths_are_read_as_people_type_them():
    assert {parse_bandwidth(text) for text in ("30", "30k", "30 kB/s", 30000, "0.03M")} == {30e3}
    assert (parse_bandwidth("Auto"), parse_bandwidth("unlimited")) == (None, inf)


@pytest.mark.parametrize("lab", LABS)
def test_every_action_has_a_name_and_a_key_of_its_own(lab):
    actions = keymap({}).in_lab(LABS[lab])
    keys = [(action.tool, key) for action in actions for key in action.keys if key]
    assert len({action.name for action in actions}) == len(actions)
    assert len(set(keys)) == len(keys)


def test_sentences_name_the_users_own_keys_and_a_later_action_gives_way():
    keys = keymap({"undo": "B", "go": "f2", "linger": "E"})
    assert keys.spell("‹z› goes back; ‹space› plays; ‹d› draws") == "B goes back; f2 plays; d draws"
    assert keys["note"].keys == keys["edit"].keys == ("",)
