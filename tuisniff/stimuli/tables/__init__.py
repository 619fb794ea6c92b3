"""The reader of tables, which series and patterns share. `layout.Layout` is the way in.

It imports pandas, which is slow, so import it only when a table is opened.
"""
