"""The detector learns the shop's week, meets an outage, and gets used to a spike that comes each day."""

from tuisniff.labkit.commands import Command
from tuisniff.sessions.session import Session

SPIKE = Command("inject", {"incident": "spike"})


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note
    note("These are the hourly visits to a shop's website. The detector starts out knowing nothing.")
    session.advance(150)
    assert measures()["alarms"] == 1
    note("The first Saturday was news, and raised an alarm. Later weekends will not, as it has met one.")
    session.advance(430)
    assert measures()["alarms"] == 2
    note("That was an outage. It was new in several ways at once, so the level passed the threshold.")

    session.advance(150)
    session.do(SPIKE)
    assert measures()["alarms"] == 3
    note(
        "An injected spike is caught on its first row. What if it comes at the same hour tomorrow?",
        "Far less bursts: the value layer has a column for it now.",
    )
    session.advance(23)
    session.do(SPIKE)
    assert not session.lab.record.read(754, 755).surprise[0, 0, 0]
    session.advance(10)
    assert measures()["alarms"] == 3

    session.advance(50)
    session.do(Command("inject", {"incident": "dropout"}))
    session.advance(30)
    assert measures()["alarms"] == 4
    assert session.lab.record.read(815, 825).surprise[:, 0, -1].any()
    note("A dropout at night hardly moves the value, but the stillness layer saw it. Now draw some rows.")
