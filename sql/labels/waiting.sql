-- The texts that a model has yet to label, among the first $size. One row for each distinct text.
-- The order is that of their hashes: as good as random, and the same each time, so a sample can be resumed or grown.
WITH drawn AS (
    SELECT DISTINCT text_key
    FROM tweets
    WHERE corpus = $corpus AND noise IS DISTINCT FROM 'empty'
        AND coalesce(lang = $lang, list_contains($found_as, language), true)
    ORDER BY text_key
    LIMIT $size
)
SELECT DISTINCT ON (text_key) text_key, text
FROM tweets
SEMI JOIN drawn USING (text_key)
ANTI JOIN (FROM labels WHERE coder = $coder) AS done USING (corpus, tweet_id)
WHERE corpus = $corpus
ORDER BY text_key
