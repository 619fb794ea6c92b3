"""Texts as people save them, and which reading each is given."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.labkit.sources import sequence_data
from tuisniff.stimuli import texts

PROSE = "The otter’s sister said, “Don't wait!”\n\nSo he went -- well_fed, at 10 o'clock.\n"
PLAIN = "the otter s sister said don t wait so he went well fed at 10 o clock "
START = "Title: Otters\n\n*** START OF THE PROJECT GUTENBERG EBOOK OTTERS,\nVOLUME 1 ***\n"
END = "\n*** END OF THE PROJECT GUTENBERG EBOOK OTTERS ***\nThe licence follows.\n"


def read(tmp_path, content):
    path = tmp_path / "book.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return sequence_data.read(path, None)[0]


def names(data):
    alphabet = [" ", *data["alphabet"].split(" ")]
    return [alphabet[symbol] for symbol in data["symbols"]]


@pytest.mark.parametrize(
    "content",
    [
        PROSE,
        "\ufeff" + PROSE.replace("\n", "\r\n"),
        PROSE.replace("\n", "\r"),
        PROSE.upper(),
        textwrap.fill(PROSE, 16, break_on_hyphens=False),
        START + PROSE + END,
        PROSE.replace("sister", "sis\u00adter").replace(" he", "\u00a0he"),
        PROSE.replace("said", "said\x1b\x07\t"),
    ],
    ids=["clean", "windows", "old mac", "capitals", "wrapped", "gutenberg", "soft hyphen", "controls"],
)
def test_prose_gives_the_same_symbols_however_it_was_saved(tmp_path, content):
    assert "".join(names(read(tmp_path, content))) == PLAIN


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("Die Straße, die Bären.", "die straße die bären "),
        ("cafe\u0301 au lait, café", "café au lait café "),
        ("Мы видим ЁЖИКА — вот он!", "мы видим ёжика вот он "),
        ("मैं हिंदी पढ़ता हूँ।", "मैं हिंदी पढ़ता हूँ "),
        ("今天下雨，明天出太阳。", "今天下雨 明天出太阳 "),
    ],
)
def test_any_script_keeps_its_letters_and_its_marks(tmp_path, text, spelled):
    assert "".join(names(read(tmp_path, text))) == spelled


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("cat\ndog\nbird\n", "list"),
        ("My words\r\n\r\ncat\r\ndog\r\nice cream\r\nbird\r\nfish\r\nant\r\n", "list"),
        ("cat, dog, bird", "list"),
        ("ab\ncd\nef\n", "list"),
        ("苹果\n香蕉\n西瓜\n", "list"),
        ("the cat sat on the mat", "text"),
        ("It was late\nand the otter\nswam home.\nAlone.\n", "text"),
        ("今天早上下了很大的雨我们\n都没有出门只好在家看书\n", "text"),
        ("我们 是 学生 我们 在 学校\n", "text"),
        (("ACGT" * 15 + "\n") * 3, "text"),
        ("E4 E4 F4", "tokens"),
        ("E4\nE4\nF#4\nE4\n", "tokens"),
        ("do re mi sol do, re mi", "tokens"),
        ("60 62 64 60 62 64", "tokens"),
    ],
)
def test_a_file_gets_the_reading_that_suits_it(tmp_path, text, reading):
    assert sequence_data.reading_of(read(tmp_path, text)) == reading


def test_a_token_is_one_symbol_and_a_line_is_a_phrase(tmp_path):
    assert names(read(tmp_path, "E4 E4 F#4\n\nBb bb\n")) == ["E4", "E4", "F#4", " ", "Bb", "bb", " "]
    assert names(read(tmp_path, "E4\nE4\nF4\nE4\n")) == ["E4", "E4", "F4", "E4", " "]


def test_too_much_or_too_little_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "MAX_SYMBOLS", 11)
    assert len(read(tmp_path, "eleven long.")["symbols"]) == 12
    for content, cause in ("twelve long a", "over 11 symbols"), ("", "no word"), (b"caf\xe9 noir", "UTF-8"):
        with pytest.raises(UserError, match=f"book.txt: .*{cause}"):
            read(tmp_path, content)


@given(st.text(), st.sampled_from(["text", "tokens"]))
def test_any_text_gives_printable_symbols_or_a_refusal(text, reading):
    assert texts.likely_reading(text) in texts.READINGS
    try:
        symbols, alphabet = texts.spell(text, reading)
    except UserError:
        return
    assert all(name.isprintable() and " " not in name for name in alphabet[1:])
    assert (alphabet[0], symbols[-1]) == (" ", texts.SPACE)
    assert symbols[0] != texts.SPACE
    assert (symbols[1:] | symbols[:-1]).all()


FRUITS = ["apple", "banana", "cherry", "grape"] + [f"berry{letter}" for letter in "abcdefgh"]
NOTES = "E4 E4 F#4 G4\nG4 F#4 E4 D4\n"


@pytest.mark.parametrize("title", ["", "My favourite fruits\n\n", "Fruit:\n", "# fruit list\n"])
@pytest.mark.parametrize("form", ["{1}", "- {1}", "{0}. {1}", "  * {1}"])
def test_a_list_is_its_words_whatever_its_title_and_bullets(tmp_path, title, form):
    lines = [form.format(*numbered) for numbered in enumerate(FRUITS, 1)]
    assert read(tmp_path, title + "\n".join(lines))["words"].split() == FRUITS


@pytest.mark.parametrize(
    "tune",
    ["Ode to Joy by Ludwig van Beethoven\n\n" + NOTES, "# Ode to Joy\n" + NOTES, NOTES.replace(" ", "-")],
)
def test_a_tune_is_its_notes_whatever_its_title_and_dashes(tmp_path, tune):
    clean = read(tmp_path, NOTES)
    data = read(tmp_path, tune)
    assert (data["alphabet"], data["symbols"].tolist()) == (clean["alphabet"], clean["symbols"].tolist())


@pytest.mark.parametrize("text", ["apple\n\nbanana\n\ncherry", "ice cream\nbanana\ncherry\ngrape"])
def test_a_lists_first_item_is_no_title(tmp_path, text):
    assert read(tmp_path, text)["words"].split() == text.split()
