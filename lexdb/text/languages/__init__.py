"""One folder for each language: data files with shared names, and a little code."""
