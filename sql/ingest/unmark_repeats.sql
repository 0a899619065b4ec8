-- After a file's rows are dropped, the first copy left of each text is a repeat no longer.
UPDATE tweets SET noise = NULL
WHERE corpus = $corpus AND noise = 'repeat'
    AND tweet_id IN (SELECT min(tweet_id) FROM tweets WHERE corpus = $corpus GROUP BY text_key)
