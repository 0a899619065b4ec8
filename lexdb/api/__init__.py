"""The Python API: a function for each command, given a `Context`. `Database` has them as its methods."""
