-- The texts that a draw for learning chooses from: up to $most at random, as many from each stratum as it has room for.
-- One row for each group of near copies of which none was ever drawn or labelled.
WITH usable AS (
    SELECT
        tweet_id, text_key, wording_key, id, created_at, groups[1] AS stratum,
        label IS NOT NULL OR tweet_id IN (SELECT tweet_id FROM samples WHERE corpus = $corpus) AS is_met
    FROM grouped_tweets([$corpus], $by)
    WHERE noise IS DISTINCT FROM 'empty'
),
fresh AS (
    SELECT
        unnest(min({text_key: text_key, id: id, created_at: created_at, stratum: stratum, tweet_id: tweet_id})),
        md5_number(concat_ws('|', $random_state, $draw, wording_key)) AS lot
    FROM usable
    GROUP BY wording_key
    HAVING NOT bool_or(is_met)
),
chosen AS (
    FROM fresh ORDER BY row_number() OVER (PARTITION BY stratum ORDER BY lot), lot LIMIT $most
)
SELECT tweet_id, lang, language, text, stratum
FROM tweets JOIN chosen USING (tweet_id) WHERE corpus = $corpus ORDER BY lot
