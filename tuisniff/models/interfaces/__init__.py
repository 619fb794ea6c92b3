"""The base classes that rule files extend, and what each kind of rule is given."""
