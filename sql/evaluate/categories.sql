-- Precision, recall and F1 of each of `measured`, then their means in a row with no category.
-- `judged` has each tweet's `truth` and what was `found`, as lists. A category that is never found has precision 0.
WITH pairs AS (
    SELECT truth, found, count(*) AS tweets FROM judged GROUP BY ALL
),
counts AS (
    SELECT
        position, category, sum(tweets)::BIGINT AS tweets,
        sum(tweets * list_contains(truth, class)::INT)::BIGINT AS support,
        sum(tweets * list_contains(found, category)::INT) AS finds,
        sum(tweets * (list_contains(truth, class) AND list_contains(found, category))::INT) AS hits
    FROM pairs, measured
    GROUP BY position, category
),
figures AS (
    SELECT *, hits / greatest(finds, 1) AS "precision", hits / support AS recall, 2 * hits / (finds + support) AS f1 FROM counts
)
SELECT category, tweets, support, "precision", recall, f1
FROM (
    SELECT position, category, tweets, support, "precision", recall, f1 FROM figures
    UNION ALL
    SELECT NULL, NULL, any_value(tweets), NULL,
        avg("precision" ORDER BY position), avg(recall ORDER BY position), avg(f1 ORDER BY position)
    FROM figures
)
ORDER BY position NULLS LAST
