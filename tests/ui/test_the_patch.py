"""The layers lab's patch, by keys and by the mouse."""

from textual import events


async def test_keys_move_and_size_the_patch_and_each_is_undone(playing):
    async with playing(lab="layers") as user:
        await user.press("escape right right up W")
        assert (user.lab.source.patch_centre, user.lab.settings["patch_width"]) == ((15, 18), 9)
        await user.press("z z")
        assert (user.lab.source.patch_centre, user.lab.settings["patch_width"]) == ((16, 18), 7)
        await user.press("S")
        assert user.lab.settings["patch_width"] == 5
        await user.press("P left")
        assert (user.lab.source.patch_centre, user.lab.source.hidden.any()) == ((16, 18), False)
        await user.press("P i left escape a left")  # the inspector and a zoomed pane keep the arrows
        assert (user.lab.source.patch_centre, user.lab.source.hidden.any()) == ((16, 18), True)


async def test_the_mouse_drags_the_patch_and_its_wheel_sizes_it(playing):
    async with playing(lab="layers") as user:
        await user.press("escape")
        await user.mouse((10, 5), (20, 10))
        assert user.lab.source.patch_centre == (16, 16)
        user.app.main.on_mouse_scroll_up(events.MouseScrollUp(None, 20, 10, 0, 0, 0, False, False, False))
        await user.pilot.pause()
        assert user.lab.settings["patch_width"] == 9
        assert len(user.session.timeline.log) == 3
