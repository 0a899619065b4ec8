-- The text of each counted spelling. One row for each spelling.
SELECT word, flags, counted.* EXCLUDE (key)
FROM (SELECT key, min(word) AS word, min(flags) AS flags FROM spellings SEMI JOIN counted USING (key) GROUP BY key)
JOIN counted USING (key)
ORDER BY count DESC, word
