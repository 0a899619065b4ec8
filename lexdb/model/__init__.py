"""What a lexicon is: its snapshot, rules and heads, and the frozen forms in which it is stored and hashed."""
