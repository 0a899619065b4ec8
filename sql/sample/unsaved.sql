-- How many of a file's `given` labels no coder has given that tweet in the store. One row.
SELECT count(*) AS labels
FROM given
ANTI JOIN labels ON corpus = $corpus AND labels.tweet_id = try_cast(given.tweet_id AS BIGINT) AND labels.label = given.label
