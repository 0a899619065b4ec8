-- The texts that a draw for learning chooses from: up to $most at random, of those that were never drawn or labelled.
-- One row for each group of near copies.
WITH usable AS MATERIALIZED (
    SELECT
        tweet_id, text_key, wording_key, id, created_at,
        label IS NOT NULL OR tweet_id IN (SELECT tweet_id FROM samples WHERE corpus = $corpus) AS is_met
    FROM tweets
    WHERE corpus = $corpus AND noise IS DISTINCT FROM 'empty'
),
chosen AS (
    SELECT
        arg_min(tweet_id, (text_key, id, created_at, tweet_id)) AS tweet_id,
        md5_number_upper(concat_ws('|', $random_state, $draw, wording_key)) AS lot
    FROM usable
    GROUP BY wording_key
    HAVING NOT bool_or(is_met)
    ORDER BY lot
    LIMIT $most
)
SELECT tweet_id, lang, language, text, groups[1] AS stratum FROM grouped_tweets([$corpus], $by) JOIN chosen USING (tweet_id) ORDER BY lot
