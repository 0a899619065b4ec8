-- The relabelled tweets, with the three terms that did most to each. One row for each tweet, the largest move first.
-- `terms` is NULL where only the thresholds moved it.
WITH blamed AS (
    SELECT tweet_id, array_to_string(list(term ORDER BY push DESC, term)[:3], ', ') AS terms FROM causes GROUP BY tweet_id
)
SELECT
    id, $labels[truth + 1] AS label, $labels[before + 1] AS before, $labels[after + 1] AS after,
    score_before, score_after, terms, text
FROM relabelled LEFT JOIN blamed USING (tweet_id)
ORDER BY round(abs(score_after - score_before), 9) DESC, tweet_id
