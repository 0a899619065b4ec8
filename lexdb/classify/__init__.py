"""Words to lexicon matches, scores and labels."""
