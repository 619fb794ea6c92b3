"""Settings under which the large labs are quick."""

SMALL = {"sheet": {"size": 48}, "pooling": {"columns": 200}, "layers": {"size": 24}}
