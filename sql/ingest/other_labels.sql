-- Staged rows that would be copies but for their labels. The first of them, with how many there are; or no row.
SELECT min(line) AS line, any_value(id) AS id, any_value(label) AS label, min(stored_label) AS stored_label, count(*) OVER () AS rows
FROM matches
GROUP BY position
HAVING NOT bool_or(is_copy)
ORDER BY position
LIMIT 1
