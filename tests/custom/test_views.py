from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.view import Look
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup


def test_the_care_view_opens_on_a_rule_that_knows_nothing_of_care():
    board, canvas = Session(Setup.of("bank", settings={"rule": "kmeans"})).sides.board, Canvas(120, 30)
    board.paint(canvas, Look(view=board.view(Look()).VIEWS.index("care")))
    assert "all count alike" in "".join(canvas.lines())
