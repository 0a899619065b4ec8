-- Draws at random from the tweets that no draw for estimating has taken, until $size of them need a label.
-- One row for each drawn tweet. Those with a label already are drawn like any other, or the rest would not be typical.
--
-- A cell is a stratum's tweets of one cohort, and a cohort is the tweets that were ingested between two draws.
-- Within a cell the draw is simple random. Strata share $size by the square roots of their sizes, and a cohort that is
-- behind in labels catches up first. Neither depends on where earlier draws happened to fall, which would bias the weights.
INSERT INTO samples BY NAME
WITH earlier AS (
    FROM samples WHERE corpus = $corpus AND purpose = 'estimate'
),
ends AS (
    SELECT last_tweet_id FROM earlier
    UNION SELECT first_tweet_id - 1 FROM earlier
    UNION SELECT max(tweet_id) FROM tweets WHERE corpus = $corpus
),
cohorts AS (
    SELECT lag(last_tweet_id, 1, -1) OVER (ORDER BY last_tweet_id) + 1 AS first_tweet_id, last_tweet_id FROM ends
),
population AS MATERIALIZED (
    SELECT
        tweet_id, groups[1] AS stratum, first_tweet_id, last_tweet_id,
        label IS NOT NULL AS is_labelled,
        tweet_id IN (SELECT tweet_id FROM earlier) AS is_taken,
        -- By what a tweet is, not by where it stood in its file.
        concat_ws(
            '|', $random_state, $draw, text_key, id, created_at,
            row_number() OVER (PARTITION BY text_key, id, created_at ORDER BY extra, tweet_id)
        ) AS ticket
    FROM grouped_tweets([$corpus], $by) JOIN cohorts ON tweet_id BETWEEN first_tweet_id AND last_tweet_id
    WHERE noise IS DISTINCT FROM 'empty'
),
strata AS (
    SELECT stratum, sqrt(count(*)) * sum(sqrt(count(*))) OVER () / sum(count(*)) OVER () AS slowness
    FROM population GROUP BY stratum
),
progress AS (
    SELECT first_tweet_id, avg((is_taken AND is_labelled)::INTEGER) AS rate FROM population GROUP BY ALL
),
queued AS MATERIALIZED (
    SELECT
        tweet_id, stratum, first_tweet_id, last_tweet_id, is_labelled, md5_number_upper(ticket) AS lot,
        md5_number_lower(ticket) / 2 ** 64 AS jitter,
        row_number() OVER (cell ORDER BY lot) AS place,
        count(*) OVER cell AS candidates
    FROM population
    WHERE NOT is_taken
    WINDOW cell AS (PARTITION BY stratum, first_tweet_id)
),
-- Sainte-Laguë's apportionment, after one tweet for each cell of a cohort that has no labels.
turns AS (
    SELECT queued.*, if(place = 1 AND rate = 0, 0, rate + (1 - rate) * slowness * (place - 0.5) / candidates) AS turn
    FROM queued JOIN progress USING (first_tweet_id) JOIN strata ON strata.stratum IS NOT DISTINCT FROM queued.stratum
),
drawn AS (
    FROM turns
    QUALIFY count(*) FILTER (NOT is_labelled) OVER (
        ORDER BY round(turn, 12), lot ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) < $size
),
counted AS (
    SELECT *, count(*) OVER (PARTITION BY stratum, first_tweet_id) AS taken FROM drawn
)
SELECT
    $corpus AS corpus, tweet_id, $draw AS draw, 'estimate' AS purpose,
    -- Cells are spread evenly, so the first rows of the file are a stratified random sample too.
    row_number() OVER (ORDER BY (place - jitter) / taken, lot) AS position,
    $stratified_by AS stratified_by, stratum, first_tweet_id, last_tweet_id,
    taken / candidates AS chance,
    is_labelled OR tweet_id IN (SELECT tweet_id FROM samples WHERE corpus = $corpus) AS met_before,
    $random_state AS random_state, $now AS created_at
FROM counted
