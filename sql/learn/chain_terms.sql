-- The fixed wording of chain posts. One row for each candidate that is bound to two others or more.
-- Two are bound when Dice's coefficient, 2 * both / (one + other), is a half or more. One bond is only a collocation.
WITH singles AS (
    SELECT entry, count FROM pair_counts WHERE entry = other
),
bound AS (
    SELECT unnest([pair.entry, pair.other]) AS entry
    FROM pair_counts AS pair
    JOIN singles AS one ON one.entry = pair.entry
    JOIN singles AS other ON other.entry = pair.other
    WHERE pair.entry <> pair.other AND 2 * pair.count >= 0.5 * (one.count + other.count)
)
SELECT term FROM bound JOIN candidates USING (entry) GROUP BY term HAVING count(*) >= 2 ORDER BY term
