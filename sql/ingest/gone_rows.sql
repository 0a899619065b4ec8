-- Whether a replaced file had a row that the corpus now lacks. One such row, or none.
SELECT id, text_key FROM dropped
EXCEPT
SELECT id, text_key FROM tweets WHERE corpus = $corpus
LIMIT 1
