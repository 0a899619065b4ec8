-- Up to $most tweets that hold each chosen term, drawn by a hash. One row for each term and tweet, the best example first:
-- one with no link or booking code, that a person labelled, that is easy to read, and whose score is nearest the term's mean.
WITH found AS MATERIALIZED (
    SELECT * FROM occurrences SEMI JOIN chosen USING (family) JOIN sides USING (tweet_id)
),
drawn AS (
    SELECT place, family, tweet_id, text_key, is_labelled, abs(score - mean_score) AS distance
    FROM found JOIN chosen USING (side, family)
    QUALIFY row_number() OVER (PARTITION BY place ORDER BY NOT is_labelled, text_key, tweet_id) <= $most
)
SELECT place, family, text
FROM drawn JOIN scored USING (tweet_id)
ORDER BY
    place, regexp_matches(text, '://|[0-9]{5}|[A-Z][0-9][A-Z0-9]{2}'), NOT is_labelled, length(text) NOT BETWEEN 30 AND 280,
    distance, drawn.text_key
