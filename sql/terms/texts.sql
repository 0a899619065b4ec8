-- The texts that terms are counted in. One row for each tweet.
SELECT tweet_id, text FROM scored SEMI JOIN distinct_tweets USING (tweet_id)
