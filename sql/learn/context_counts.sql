-- Co-occurrence in a ramped window: a word beside the term adds 6, the next one 5, and so on out to 1.
-- One row for each term and context word, as numbers.
SELECT term, context, sum(7 - distance)::BIGINT AS weight
FROM neighbours
GROUP BY term, context
HAVING weight >= $floor
