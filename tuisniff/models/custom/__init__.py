"""Loading and running rules and models that are files of plain numpy. See docs/reference/rules.md."""
