-- After tweets are dropped, their numbers may go to new ones, which had no chance in the draws so far.
UPDATE samples SET last_tweet_id = kept.last_id
FROM (SELECT max(tweet_id) AS last_id FROM tweets WHERE corpus = $corpus) AS kept
WHERE corpus = $corpus AND last_tweet_id > kept.last_id
