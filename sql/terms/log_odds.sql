-- Log-odds ratio of each term on one side against all the others, with an informative Dirichlet prior (Monroe, Colaresi
-- and Quinn 2008). One row for each side and each of its $most leading terms. $only, if given, lists the sides.
--   delta = ln( (y + a) / (n + a0 - y - a) ) - ln( (y' + a) / (n' + a0 - y' - a) )
--   z     = delta / sqrt( 1 / (y + a) + 1 / (n + a0 - y - a) + 1 / (y' + a) + 1 / (n' + a0 - y' - a) )
-- y of the side's n tweets hold the term, and y' of the other sides' n'.
-- The prior is the pooled counts, scaled down: a = $weight * (y + y'), a0 = $weight * (n + n').
WITH counts AS (
    SELECT side, family, count(*) AS y, count(*) FILTER (is_labelled) AS labelled, avg(score::DECIMAL(38, 6)) AS mean_score
    FROM occurrences JOIN sides USING (tweet_id)
    GROUP BY ALL
),
sizes AS (
    SELECT side, count(*) AS n, sum(count(*)) OVER () - count(*) AS other_n FROM sides GROUP BY side
),
smoothed AS (
    SELECT
        *,
        sum(y) OVER (PARTITION BY family) - y AS other_y,
        $weight * (y + other_y) AS a,
        $weight * (n + other_n) AS a0,
        y + a AS holding,
        n + a0 - holding AS lacking,
        other_y + a AS other_holding,
        other_n + a0 - other_holding AS other_lacking
    FROM counts JOIN sizes USING (side)
)
SELECT
    side, family, ngram, stems, value, kind, y AS tweets, labelled, mean_score,
    y / n AS share,
    other_y / other_n AS share_elsewhere,
    try(ln(holding / lacking) - ln(other_holding / other_lacking))
        / try(sqrt(1 / holding + 1 / lacking + 1 / other_holding + 1 / other_lacking)) AS z
FROM smoothed JOIN families USING (family)
WHERE coalesce(list_contains($only::VARCHAR[], side), true) AND y >= $least_tweets AND y * other_n > other_y * n AND z >= $least_z
QUALIFY row_number() OVER (PARTITION BY side ORDER BY z DESC, family) <= $most
ORDER BY side, z DESC, family
