"""`tuisniff.run` and `tuisniff.load`, and the calls behind them, which the command line makes too.

`runs.py` has both functions, and the `Run` that they return.
"""
