-- The tweets in which $term was matched, in reading order. One row for each tweet.
SELECT id, text, lang FROM categorised SEMI JOIN (FROM category_hits WHERE term = $term) USING (tweet_id) ORDER BY tweet_id
