import errno
import os

from PIL import Image

from tuisniff.labkit.commands import Command
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.autosave import autosaves
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.ui.actions import keymap


def recorded():
    session = Session(Setup.of("bank"))
    session.advance(10)
    session.do(Command("tune", {"noise": 35}))
    session.advance(990)
    return session


async def test_the_screen_shows_the_moment_that_you_are_at(playing):
    async with playing() as user:
        await user.press("r " * 20 + "i")
        then = user.screen.split("\n")[:22]
        await user.press("r " * 15 + ", " * 16 + ".")
        assert user.screen.split("\n")[:22] == then
        await user.press("} .")
        assert "step 36 " in user.screen


async def test_undo_covers_brainwash_and_brings_back_an_old_future(playing):
    async with playing() as user:
        await user.press("L b z")
        assert all(words in user.screen for words in ("Held 1/6", "Undone: Brainwashed"))
        await user.press("Z")
        assert "Held 0/6" in user.screen
        await user.press("z , , , r")
        assert user.session.timeline.end.step == 6
        await user.press("z")
        assert (user.session.now.step, user.session.timeline.end.step) == (5, 8)


async def test_the_timeline_is_clicked_and_dragged(playing):
    async with playing(recorded(), size=(103, 40)) as user:
        await user.mouse((26, 36))
        assert "step 250 " in user.screen
        await user.mouse((26, 36), (40, 30), (76, 5))
        assert "step 750 " in user.screen
        await user.press("< < >")
        assert "step 650 " in user.screen


async def test_a_long_seek_shows_progress_and_can_be_cancelled(playing):
    session = recorded()
    session.timeline.end = session.timeline.end._replace(step=10**12)
    async with playing(session) as user:
        user.app.keyboard.post(keymap({}).shared["end"])
        await user.until(lambda: "Seeking step 1,000,000,000,000" in user.screen)
        await user.press("escape")
        assert "step 1,000 " in user.screen


async def test_a_replay_shows_actions_and_any_action_takes_over(playing):
    async with playing(recorded(), film=True) as user:
        await user.until(lambda: "▸ Set noise 35%" in user.screen)
        await user.press("space l")
        assert 10 < user.session.timeline.end.step == user.lab.step < 1000
        assert user.app.tab.pace.replay_speed is None


async def test_a_replay_stops_at_its_end(playing):
    session = recorded()
    end = session.sides.digest()
    async with playing(session, film=True) as user:
        await user.press("+ " * 12)
        await user.until(lambda: "The replay has ended" in user.screen)
        assert user.session.sides.digest() == end


async def test_keys_typed_in_one_burst_cross_dialogs_in_order(playing):
    async with playing() as user:
        await user.press("l l s 3 l s 4 L o 3 l")
        assert [savefile.load(slots.slot(number)).now.step for number in (3, 4)] == [2, 3]
        assert (user.session.entry.name, user.lab.step) == ("bank", 3)
        await user.press("z z")
        assert user.lab.step == 11


async def test_the_browser_renames_deletes_and_undoes(playing):
    async with playing() as user:
        await user.press("L s 1 l s 1 z o r")
        await user.type("[i]kept")
        assert all(words in user.screen for words in ("1 [i]kept", "bank · step 8"))
        await user.press("x 1")
        assert "Slot 1 is empty" in user.screen
        await user.press("z 1")
        assert (user.lab.step, user.session.name) == (8, "[i]kept")


async def test_a_named_save_opens_by_its_name(playing):
    async with playing() as user:
        await user.press("L s n")
        await user.type("first/try")
        await user.press("L o n")
        await user.type("first/try")
        assert (user.lab.step, user.session.name) == (8, "first/try")


async def test_a_full_disk_is_named_and_the_session_goes_on(playing, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with playing() as user:
        await user.press("L s 1")
        monkeypatch.setattr(os, "fsync", full)
        await user.press("l s 1")
        assert "No space left on device" in user.screen
        await user.until(lambda: "NOT AUTOSAVED" in user.screen)
        await user.press("l")
        assert "NOT AUTOSAVED" in user.screen
        assert (user.lab.step, savefile.load(slots.slot(1)).now.step) == (10, 8)


async def test_the_next_start_offers_to_resume_and_starting_fresh_destroys_nothing(playing):
    async with playing() as user:
        await user.press("L L")
    async with playing() as user:
        assert "R resumes" in user.screen
    async with playing() as user:
        await user.press("l")
        assert "step 1 " in user.screen
        await user.press("R")
        assert "step 16 " in user.screen
    assert sorted(savefile.load(path).now.step for path in autosaves()) == [1, 16]


async def test_exporting_from_the_screen(playing, tmp_path):
    async with playing() as user:
        await user.press("l l e enter e enter e")
        await user.type("film.gif")
        await user.until(lambda: "Exported film.gif" in user.screen)
        assert user.lab.step == 2
    assert {"bank-2.png", "bank-2-2.png"} <= {path.name for path in tmp_path.iterdir()}
    assert Image.open(tmp_path / "film.gif").n_frames == 3
