-- The tweets that a draw for estimating is made from, each in its cell. One row for each tweet with a text.
-- A cell is a stratum's tweets of one cohort, and a cohort is the tweets that were ingested between two draws.
CREATE OR REPLACE TEMP TABLE population AS
SELECT
    tweet_id, groups[1] AS stratum, split_part(cells, '.', 1) AS cohort,
    $draw || '.' || dense_rank() OVER (ORDER BY cohort, stratum) AS cell,
    cells AS earlier_cells,
    label IS NOT NULL AS is_labelled,
    tweet_id IN (SELECT tweet_id FROM samples WHERE corpus = $corpus AND purpose = 'estimate') AS is_taken,
    -- By what a tweet is, not by where it stood in its file.
    md5_number(concat_ws(
        '|', $random_state, $draw, text_key, id, created_at,
        row_number() OVER (PARTITION BY text_key, id, created_at ORDER BY stratum, extra, tweet_id)
    )) AS lot
FROM grouped_tweets([$corpus], $by) LEFT JOIN sample_frames USING (corpus, tweet_id)
WHERE noise IS DISTINCT FROM 'empty'
