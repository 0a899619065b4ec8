-- The `predicted` tweets, added up, each with its chance of having a usable label.
-- One row for each usable label, and one for the other tweets that share their groups, strata, cohort, label and verdict.
--
-- chance = the sum over draws of P(not drawn earlier) * P(drawn) * P(labelled, once drawn).
-- Labels that are assumed to be random are one more simple draw, from the tweets that are left.
WITH cells AS MATERIALIZED (
    SELECT
        row_number() OVER () AS cell,
        corpus, groups, strata, predicted.label, verdict, is_assumed,
        min(tweet_id) AS tweet_id, count(*) AS tweets, [sum(negative), sum(neutral), sum(positive)] AS predicted
    FROM predicted LEFT JOIN usable USING (corpus, tweet_id)
    GROUP BY
        corpus, groups, strata, predicted.label, verdict, is_assumed, usable.tweet_id,
        len(list_filter($cohort_ends::BIGINT[], lambda it: it < predicted.tweet_id))
),
by_draw AS (
    SELECT cell, chance * response * coalesce(product(1 - chance) OVER earlier, 1) AS chance
    FROM (SELECT cell, corpus, tweet_id, unnest([NULL] || strata) AS stratum, unnest(range(len(strata) + 1)) AS slot FROM cells) AS it
    JOIN designs ON designs.corpus = it.corpus AND designs.slot = it.slot AND designs.stratum IS NOT DISTINCT FROM it.stratum
    WHERE tweet_id BETWEEN first_tweet_id AND last_tweet_id
    WINDOW earlier AS (PARTITION BY cell ORDER BY draw ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
assumed AS (
    SELECT corpus, coalesce(count(*) FILTER (is_assumed) / sum(tweets) FILTER (is_assumed IS NOT false), 0) AS rate
    FROM cells GROUP BY corpus
)
SELECT
    groups, label, verdict, tweets, predicted,
    rate + (1 - rate) * coalesce(drawn.chance, 0) AS chance,
    is_assumed IS NOT NULL AND (rate > 0 OR coalesce(drawn.chance, 0) > 0) AS is_used
FROM cells
JOIN assumed USING (corpus)
LEFT JOIN (SELECT cell, sum(chance) AS chance FROM by_draw GROUP BY cell) AS drawn USING (cell)
