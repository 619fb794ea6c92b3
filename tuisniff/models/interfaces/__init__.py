"""The base classes that rule files extend, and what each kind of rule is given.

A rule is a short numpy class, built in or written by a user, that says how one kind of network responds and
learns.

In a class of any kind:

- State is the attributes of `self`: arrays, numbers, text and None, or nested lists, tuples and dicts of up
  to a million of them.
- Random numbers come from `rng`. `np.random.rand` and the like run, but rewinds are then not exact.
- Where inputs are flat, `self.input_shape` is their height and width, from `reset` on.
- `pictures(x)` and `measures(patterns)` are optional, and may leave out their argument. In a lab with no
  patterns, `patterns` holds only the input in view. A measure whose name the lab has taken gets a `_` after
  it.
- The comment above a line is what `/` shows as its explanation.
"""
