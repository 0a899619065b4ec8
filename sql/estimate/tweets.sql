-- The tweets that an estimate is about. One row for each tweet that has a text.
SELECT corpus, tweet_id, text_key, lang, language, text, label, groups, cells
FROM grouped_tweets($corpora, $by) LEFT JOIN sample_frames USING (corpus, tweet_id)
WHERE noise IS DISTINCT FROM 'empty'
