-- Up to $most tweets that hold each chosen term, drawn by a hash. One row for each term and tweet, the best example first:
-- one that a person labelled, that is easy to read, and whose score is nearest the term's mean.
WITH drawn AS (
    SELECT place, family, tweet_id, text_key, is_labelled, abs(score - mean_score) AS distance
    FROM occurrences JOIN sides USING (tweet_id) JOIN chosen USING (side, family)
    QUALIFY row_number() OVER (PARTITION BY place ORDER BY NOT is_labelled, text_key, tweet_id) <= $most
)
SELECT place, family, text
FROM drawn JOIN scored USING (tweet_id)
ORDER BY place, NOT is_labelled, length(text) NOT BETWEEN 30 AND 280, contains(text, '://'), distance, drawn.text_key
