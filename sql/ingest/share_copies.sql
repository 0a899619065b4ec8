-- Lists a staged file as holding the tweets that it has copies of. One row for each tweet.
INSERT INTO shared_rows BY NAME
SELECT $corpus AS corpus, $source_id AS source_id, tweet_id, max(created_at) AS created_at, min(label) AS label,
    min(category_labels) AS category_labels
FROM matches
WHERE is_copy
GROUP BY tweet_id
