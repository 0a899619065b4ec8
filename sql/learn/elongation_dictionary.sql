-- The usual spellings of words that people stretch (after Brody and Diakopoulos). One row for each spelling.
-- Spellings are grouped by their condensed form; groups of five or fewer go, as do spellings under 5% of their group.
SELECT word
FROM words
WINDOW spellings AS (PARTITION BY condensed)
QUALIFY count(*) OVER spellings > 5 AND count >= 0.05 * sum(count) OVER spellings
ORDER BY word
