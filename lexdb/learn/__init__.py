"""One module for each way of building a lexicon, and the counts that they share."""
