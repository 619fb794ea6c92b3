"""A user's own rule or model: one file of plain numpy. See docs/reference/rules.md."""
