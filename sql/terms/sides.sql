-- The tweets that are compared, each on its side: its class, or if $by_group its group, among the tweets of $label.
-- One row for each side and set of near copies, so that a retweeted text counts once.
CREATE OR REPLACE TABLE sides AS
SELECT DISTINCT ON (wording_key, side) tweet_id, text_key, if($by_group, group_name, class) AS side, score, is_labelled
FROM distinct_tweets
WHERE side IS NOT NULL AND (NOT $by_group OR class = coalesce($label, class))
ORDER BY NOT is_labelled, text_key, tweet_id
