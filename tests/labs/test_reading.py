"""The pooling lab on running text."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, unnest
from tuisniff.drawing.canvas import INK, Canvas
from tuisniff.drawing.colours import TEXT
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sources.sequence_data import library
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling.reading import record
from tuisniff.labs.pooling.reading.panes import WRONG
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.last_step import LastStep
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.texts import plain
from tuisniff.studies.export import export

STORY = plain(library()[0].read_text())
LETTERS = STORY.replace(" ", "")
STEPS = 6000


def start(path="story", **settings):
    return Session(Setup.of("pooling", path=Path(path), settings=settings))


def on_text(tmp_path, text, **settings):
    (tmp_path / "book.txt").write_text(text, "utf-8")
    return start(tmp_path / "book.txt", **settings)


def cut_text(session, tmp_path):
    export(session, tmp_path / "cut.txt")
    return (tmp_path / "cut.txt").read_text("utf-8").removesuffix("\n")


def starts_of(text):
    return set(np.cumsum([0, *map(len, text.split())])[:-1].tolist())


def learner_digest(session):
    return digest(unnest("A.learner", session.sides.state()))


def painted(session, look=None, size=(100, 30)):
    canvas = Canvas(*size)
    placed = session.sides.board.paint(canvas, look or Look())
    return {pane.name: part.window(1, 1, part.width - 2, part.height - 2) for pane, part in placed}


@pytest.fixture(scope="module")
def read_story():
    session = start()
    session.advance(STEPS)
    return session


def test_it_finds_the_words_and_the_export_has_the_cuts_that_were_scored(read_story, tmp_path):
    cut = cut_text(read_story, tmp_path)
    assert cut.replace(" ", "") == LETTERS[:STEPS]
    cuts = starts_of(cut)
    starts = {start for start in starts_of(STORY) if start < STEPS}
    measures = read_story.lab.measures()
    assert measures["boundaries"] == pytest.approx(2 * len(cuts & starts) / (len(cuts) + len(starts)))
    assert measures["everywhere"] == pytest.approx(2 * len(starts) / (STEPS + len(starts)))
    assert measures["boundaries"] > 0.8 > 0.4 > read_story.lab.untrained()["boundaries"]
    assert measures["next"] > 0.65 > 0.2 > measures["commonest"] > read_story.lab.untrained()["next"]


def test_a_symbol_is_guessed_before_it_is_learned_and_a_cut_is_where_the_top_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "WINDOW", 100)
    session = start(spaces=True)
    lab = session.lab
    hits = []
    pieces = []
    on = set()
    for symbol in STORY[:250]:
        hits.append(lab.source.alphabet[lab.learner.chances.argmax()] == symbol)
        session.advance(1)
        before, on = on, set(lab.learner.layers[-1].now.columns)
        pieces.append(" " * (len(on & before) < len(on) / 2) + symbol.strip())
    assert lab.measures()["next"] == np.mean(hits[-100:]) != np.mean(hits)
    assert cut_text(session, tmp_path) == " ".join("".join(pieces).split())


@pytest.mark.parametrize("settings", [{}, {"feedback": True}, {"memory": "htm", "rule": "union"}])
def test_with_spaces_off_no_space_reaches_the_learner(tmp_path, settings):
    """Texts that differ only in their spaces must leave the very same learner."""
    outcomes = []
    for text in STORY[:1200], re.sub("(.{7})", r"\1 ", STORY[:1200].replace(" ", "")):
        session = on_text(tmp_path, text, spaces=False, **settings)
        session.advance(300)
        outcomes.append((learner_digest(session), cut_text(session, tmp_path), session.lab.measures()))
    first, second = outcomes
    assert first[:2] == second[:2]
    assert first[2]["boundaries"] != second[2]["boundaries"]


def test_a_cut_depends_on_nothing_that_follows_it(tmp_path):
    """The texts part inside a batch of steps, which the memory takes before the upper layer does."""
    first_differences = set()
    for shared in 700, 701, 702, 703:
        cuts = []
        for rest in LETTERS[shared:900], LETTERS[shared:900][::-1]:
            session = on_text(tmp_path, f"{LETTERS[:shared]} {rest}.", spaces=False, reading="text")
            session.lab.sample_every = 256
            session.lab.advance(760)
            cuts.append(starts_of(cut_text(session, tmp_path)))
        first_differences.add(min(cuts[0] ^ cuts[1]) - shared)
    assert min(first_differences) == 0  # the very symbol that differs may be cut, and none before it


def test_the_state_does_not_grow_but_for_a_bit_a_step(read_story):
    def size(session):
        state = session.sides.state()
        return sum(np.asarray(state[name]).nbytes for name in state if "curves" not in name)

    assert size(read_story) - size(start()) <= record.CUT_BYTES + 16


def test_a_played_session_is_the_same_in_any_batches_and_after_a_save(tmp_path):
    script = [
        Command("tune", {"noise": 10}),
        Command("linger"),
        Command("random"),
        Command("pick", {"number": 2}),
        Command("show", {"picture": np.ones((15, 20), np.float32)}),
        Command("tune", {"use_first": 1}),
        Command("compare", {"contexts_rate": 0.2}),
        Command("brainwash"),
    ]
    whole, pieces = start("tune", contexts_length=3), start("tune", contexts_length=3)
    for session, batches in (whole, [40]), (pieces, [1, 6, 33]):
        for command in script:
            session.do(command)
            for count in batches:
                session.advance(count)
    assert digest(whole.sides.state()) == digest(pieces.sides.state())
    savefile.save(whole.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    assert cut_text(opened, tmp_path) == cut_text(whole, tmp_path)
    opened.recompute()
    assert (opened.drifts, opened.sides.digest()) == ([], whole.sides.digest())


def test_the_export_follows_the_text_round_its_end_and_through_a_jump(tmp_path):
    session = on_text(tmp_path, "one two three.", spaces=False)
    session.advance(25)
    session.do(Command("linger"), Command("pick", {"number": 1}))
    session.advance(4)
    assert cut_text(session, tmp_path).replace(" ", "") == "onetwothree" * 2 + "one" + "onet"


def test_the_export_keeps_the_tokens_of_a_word_apart(tmp_path):
    session = on_text(tmp_path, "1 12 1\n12 1 12\n" * 5, reading="tokens", spaces=False)
    session.advance(30)
    cut = cut_text(session, tmp_path)
    assert re.split("[ ·]", cut) == ["1", "12"] * 15
    assert "·" in cut


def test_a_second_reading_of_a_long_text_does_not_flatter_the_scores(tmp_path, monkeypatch):
    monkeypatch.setattr("tuisniff.labs.pooling.reading.lab.WINDOW", 500)
    once = on_text(tmp_path, STORY[:700], spaces=False)
    length = once.lab.source.length
    once.advance(length)
    thrice = on_text(tmp_path, STORY[:700], spaces=False)
    thrice.advance(3 * length)
    assert thrice.lab.measures() == once.lab.measures() | {"passes": 3}

    once.do(Command("tune", {"noise": 50}))
    once.advance(length)
    assert once.lab.measures()["next"] < thrice.lab.measures()["next"]

    thrice.do(Command("brainwash"))
    thrice.advance(50)
    assert thrice.lab.measures()["next"] < 0.2


def test_a_short_text_is_scored_on_every_pass(tmp_path):
    session = on_text(tmp_path, STORY[:200])
    length = session.lab.source.length
    session.advance(length)
    first = session.lab.measures()
    session.advance(3 * length + 1)
    assert session.lab.measures()["next"] > first["next"] + 0.2
    assert session.sides.board.view(Look()).sentence(True).startswith("It has read this before")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("learner.layer0.synapses.targets", 999),
        ("learner.layer0.chances", 0),
        ("notes.record.symbols", 999),
        ("notes.record.runs", 5),
        ("data.symbols", 999),
    ],
)
def test_a_damaged_state_is_refused(read_story, name, value):
    state = read_story.sides.state()
    with pytest.raises(UserError):
        start().sides.check([state | {f"A.{name}": np.full_like(state[f"A.{name}"], value)}])


def test_the_reading_is_a_parameter_and_each_has_its_own_defaults(tmp_path):
    def chosen(session):
        return [session.lab.settings[name] for name in ("reading", "memory", "rule")]

    prose = "The cat sat. The cat ran."
    assert chosen(on_text(tmp_path, prose)) == ["text", "contexts", "lexicon"]
    listed = on_text(tmp_path, prose, reading="List")
    assert (chosen(listed), listed.lab.words_in_use) == (
        ["list", "htm", "union"],
        ["the", "cat", "sat", "ran"],
    )
    assert on_text(tmp_path, "cat\ndog\n", reading="text").lab.source.length == len("cat dog ")
    assert on_text(tmp_path, "60 62 64\n" * 30, reading="tokens").lab.source.alphabet == (
        " ",
        "60",
        "62",
        "64",
    )
    assert Setup.of("pooling", settings={"reading": "tokens"}).data["label"] == "tune"
    assert Setup.of("pooling", settings={"spaces": "off"}).data["label"] == "story"
    assert "boundaries" not in on_text(tmp_path, "E4 E4 F4").sides.measures()


def test_the_page_shows_the_cuts_and_the_list_counts_their_words(read_story, tmp_path):
    words = cut_text(read_story, tmp_path).split()
    panes = painted(read_story)
    page = panes["Page"]
    shown = " ".join(page.lines()).split()
    assert shown == words[-len(shown) :]
    assert len(shown) > 50

    begins = np.cumsum([0, *map(len, words)]).tolist()
    true_begins = np.cumsum([0, *map(len, STORY.split())]).tolist()
    real = set(pairwise(true_begins))
    inks = [
        page.cells[INK, y, word.start()]
        for y, line in enumerate(page.lines())
        for word in re.finditer(r"\S+", line)
    ]
    spans = list(pairwise(begins))[-len(shown) :]
    assert inks[:-1] == [TEXT if span in real else WRONG for span in spans[:-1]]

    listed = [line.split() for line in panes["Found"].lines()]
    assert all(int(count) == words[:-1].count(word) for word, count in listed)
    assert listed[0][0] == "the"


def test_a_prompt_goes_on_with_the_memorys_own_chances_and_changes_nothing(read_story):
    before = digest(read_story.sides.state())
    written = read_story.lab.go_on_from("The Squir", 30)
    assert "".join(each.name for each in written).startswith("thesquirrel")
    twin = read_story.lab.learner.at_rest()
    for each in written:
        symbol = read_story.lab.source.encode(each.name)[0]
        assert each.chance is None or each.chance == pytest.approx(twin.expects(symbol), abs=1e-3)
        twin.respond(symbol)
    assert " squirrel " in painted(read_story, Look(prompt="the squir"))["Prompt"].lines()[0]
    assert "has no “ж”" in painted(read_story, Look(prompt="ж"))["Prompt"].lines()[0]
    assert digest(read_story.sides.state()) == before


@pytest.mark.parametrize("memory", ["contexts", "htm"])
def test_wide_and_combining_symbols_paint_and_are_explained_at_any_size(tmp_path, memory):
    session = on_text(tmp_path, "今天下雨，हिंदी [b] \x1b[31m 明天出太阳。" * 9, memory=memory, columns=300)
    session.advance(120)
    for size in (30, 8), (80, 20), (200, 60):
        for view in range(3):
            look = Look(view, prompt="今天", selected=view * 299)
            canvas = Canvas(*size)
            session.sides.board.paint(canvas, look, session.sides.board.view(look).inspector(look.selected))
            assert "\x1b" not in "".join(canvas.lines())
    assert "下" in "".join(painted(session)["Page"].lines())
    stages = session.entry.all_stages(LastStep(session).take(slot="memory"))
    assert [stages[0].title, stages[-1].title] == ["Code", "Rule"]
    for stage, filename in (stages[0], f"{memory}.py"), (stages[-1], "lexicon.py"):
        canvas = Canvas(80, 20)
        while stage.move(3):
            stage.paint(canvas)
        assert filename in canvas.lines()[0]


def test_the_example_is_small_and_plays_to_its_end():
    path = slots.find("reading")
    session = Session.resume(savefile.load(path))
    session.recompute()
    assert path.stat().st_size < 30_000
    assert max(session.notes) == session.now
    assert session.lab.measures()["boundaries"] > 0.8


def test_a_run_leaves_the_untrained_level_to_a_thread():
    lab = start().lab
    for noise in 0, 5:
        lab.apply(Command("tune", {"noise": noise}))
        assert lab.untrained_levels(hurried=True) == {}
        lab.background_job(stepping=True)()
        assert lab.background_job(stepping=True) is None
        assert lab.untrained_levels(hurried=True) == lab.untrained()


@pytest.mark.parametrize("words", ["भारत एक विशाल देश है", "วันนี้ ฉัน ไป"])
def test_the_page_keeps_the_vowel_marks_of_any_script(tmp_path, words):
    session = on_text(tmp_path, words, layers=1, reading="text")
    session.advance(len(words))
    assert "".join(painted(session)["Page"].lines()).replace(" ", "") == words.replace(" ", "")
