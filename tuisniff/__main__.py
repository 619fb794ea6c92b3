"""The program's entry point, for `tuisniff` and `python -m tuisniff`."""

from tuisniff.core.import_path import drop_current_folder


def main() -> int:
    """Run the command line, and return its exit status."""
    drop_current_folder()  # from `sys.path`, before anything else is imported
    from tuisniff import cli

    return cli.main()


if __name__ == "__main__":
    raise SystemExit(main())
