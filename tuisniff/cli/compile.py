"""The `compile` command, which an administrator runs once so that no user's first run has to compile."""

from tuisniff.cli.options import app
from tuisniff.cli.reporting import progress_bar
from tuisniff.core.errors import printable


@app.command("compile")
def compile_() -> None:
    """Compile every lab once, for all users of this installation."""
    from tuisniff.drawing.charts import counted
    from tuisniff.models.kernel_cache import shared_root
    from tuisniff.sessions.sharing import share_kernels

    with progress_bar(1) as show_progress:
        added = share_kernels(show_progress, also_import=["tuisniff.ui.launch"])
    folder = printable(str(shared_root()))
    if added:
        print(f"Compiled {counted(added, 'function')} into {folder}.")
    else:
        print(f"Everything was compiled already, in {folder}.")
    print("Every user can read them. Run this again after an upgrade, and on each other type of processor.")
