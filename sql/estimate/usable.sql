-- The labels that an estimate may use. One row for each tweet.
-- A drawn tweet that had a label already counts only as far down the draw as its coder has got: else such tweets,
-- which someone chose, would crowd a draw that is partly labelled. `is_assumed` marks what only --assume-random admits.
WITH drawn AS (
    SELECT
        corpus, tweet_id, met_before,
        NOT met_before OR position / max(position) OVER its_draw
            <= coalesce(avg((label IS NOT NULL)::INTEGER) FILTER (NOT met_before) OVER its_draw, 1) AS is_reached
    FROM samples JOIN tweets USING (corpus, tweet_id)
    WHERE list_contains($corpora, corpus) AND purpose = 'estimate'
    WINDOW its_draw AS (PARTITION BY corpus, draw)
),
taught AS (
    SELECT text_key FROM samples JOIN tweets USING (corpus, tweet_id)
    WHERE list_contains($corpora, corpus) AND purpose = 'learn' AND label IS NOT NULL
)
SELECT
    corpus, tweet_id, text_key, label,
    is_reached IS NOT true AS is_assumed,
    -- A lexicon may know a label that would have been there without the draw: it knows those of undrawn tweets as well.
    is_assumed OR NOT (met_before OR text_key IN (SELECT text_key FROM taught)) AS may_be_learned
FROM tweets LEFT JOIN drawn USING (corpus, tweet_id)
WHERE list_contains($corpora, corpus) AND label IS NOT NULL AND noise IS DISTINCT FROM 'empty'
    AND (is_reached OR $assume_random)
