-- The tweets, in any corpus, that have the numbers in a file of labels. One row for each of its rows and such tweet.
SELECT row, tweets.tweet_id, corpus, tweets.id AS stored_id, tweets.text AS stored_text,
    tweets.tweet_id IN (SELECT tweet_id FROM samples WHERE corpus = $corpus) AS drawn
FROM given JOIN tweets ON tweets.tweet_id = given.number
