-- Keeps what its own file said of a tweet, before a copy can change it. One row for each newly shared tweet.
INSERT INTO shared_rows BY NAME
SELECT corpus, source_id, tweet_id, created_at, ingested_label AS label, category_labels
FROM tweets
SEMI JOIN shared_rows USING (corpus, tweet_id)
ANTI JOIN shared_rows AS own USING (corpus, tweet_id, source_id)
WHERE corpus = $corpus
