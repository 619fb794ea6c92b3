import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.labkit.commands import Command
from tuisniff.sessions.journal import future_of, rows_of
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START
from tuisniff.studies.missions.moves import make_move

moves = st.one_of(
    st.integers(1, 20),
    st.sampled_from(["linger", "random", "brainwash"]).map(Command),
    st.integers(1, 9).map(lambda number: Command("pick", {"number": number})),
    st.sampled_from([0, 20, 50]).map(lambda noise: Command("tune", {"noise": noise})),
)


def played(moves):
    session = Session(Setup.of("bank"))
    for move in moves:
        make_move(session, move)
    return session


@settings(max_examples=40)
@given(st.lists(moves, min_size=1, max_size=15), st.randoms())
def test_rows_in_any_order_end_as_their_moves_do_and_undo_brings_back_the_first(moves, random):
    session = played(moves)
    before = session.sides.digest()
    rows = rows_of(session, START, session.timeline.end)
    random.shuffle(rows)
    session.seek(START)
    session.rewrite("Shuffle", *future_of(rows, START))
    session.seek(session.timeline.end)

    direct = played([move for row in rows for move in row.commands or [row.run]])
    assert (session.now, session.sides.digest()) == (direct.now, direct.sides.digest())
    session.changes.undo()
    session.pursue()
    assert session.sides.digest() == before


@pytest.mark.parametrize(
    ("lab", "words"),
    [
        ("bank", "#2 black"),
        ("pooling", "Word 2, “abcdijkl”"),
        ("anomaly", "Turned to engine 2"),
    ],
)
def test_a_row_says_what_was_picked_and_not_what_to_press(lab, words):
    session = Session(Setup.of(lab))
    session.do(Command("pick", {"number": 1}), Command("pick", {"number": 2}), Command("linger"))
    (row,) = rows_of(session, START, session.now)
    assert (row.words, row.count) == (words, "×1")
