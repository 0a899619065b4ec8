-- The tweets of one corpus that an estimate is about. One row for each tweet that has a text.
-- $by has the estimate's $shown columns, and then those that draws were stratified by.
SELECT corpus, tweet_id, text_key, lang, text, label, groups[:$shown] AS groups, groups[$shown + 1:] AS strata
FROM grouped_tweets([$corpus], $by)
WHERE noise IS DISTINCT FROM 'empty'
