"""A lexicon described for people: the facts that `show` prints, and the HTML report."""
