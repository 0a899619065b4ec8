-- Before files are dropped: sets their tweets' labels aside, under what will tell those tweets again. One row for each label.
INSERT INTO detached_labels BY NAME
WITH leaving AS (
    SELECT corpus, tweet_id, source_id, id, text, text_key,
        row_number() OVER (PARTITION BY source_id, id, text_key ORDER BY tweet_id) AS copy
    FROM tweets
    WHERE corpus = $corpus AND list_contains($source_ids, source_id)
        AND text_key IN (SELECT text_key FROM tweets SEMI JOIN labels USING (corpus, tweet_id))
)
SELECT labels.* EXCLUDE (tweet_id), path, id, text, text_key, copy
FROM labels JOIN leaving USING (corpus, tweet_id) JOIN sources USING (corpus, source_id)
