-- Before and after --replace, which renumbers tweets: what tells each of them again. One row for each tweet.
INSERT INTO places
SELECT
    $is_after, tweet_id, path, id, text_key,
    row_number() OVER (PARTITION BY path, id, text_key ORDER BY tweet_id) AS copy
FROM tweets JOIN sources USING (corpus, source_id)
WHERE corpus = $corpus
