-- The tweets of some corpora that have a text, each with its group. One row for each tweet.
SELECT tweet_id, id, created_at, lang, text, label, text_key, wording_key, groups[1] AS group_name
FROM grouped_tweets($corpora, $by)
WHERE text IS NOT NULL
