"""The bottom layer of the package, which all the others share: errors, parameters, state and files."""
