-- How the tweets that hold a candidate lean. One row for each candidate; in `occurrences`, candidate -1 is every tweet.
-- `lean` is the positive share less the negative. `pmi` is log2( P(w | positive) / P(w | negative) ), with one tweet
-- of smoothing shared by class size, and `low` and `high` bound its 95% interval (Wilson's, as log-odds).
-- `is_polar` says that it is clearly commoner on one side than in neutral tweets.
WITH counts AS (
    SELECT
        candidate,
        count(*) AS tweets,
        count(*) FILTER (class = 2) AS positive,
        count(*) FILTER (class = 1) AS neutral,
        count(*) FILTER (class = 0) AS negative
    FROM occurrences
    GROUP BY candidate
),
totals AS (
    SELECT positive + 1 AS all_positive, neutral + 1 AS all_neutral, negative + 1 AS all_negative
    FROM counts WHERE candidate = -1
),
estimates AS (
    SELECT
        counts.*,
        positive + all_positive / (all_positive + all_negative) AS in_positive,
        negative + all_negative / (all_positive + all_negative) AS in_negative,
        log2(in_positive * all_negative / (in_negative * all_positive)) AS pmi,
        2 * asinh(1.96 / 2 * sqrt(1 / in_positive + 1 / in_negative)) / ln(2) AS margin,
        greatest(positive / all_positive, negative / all_negative) > 1.5 * neutral / all_neutral AS is_polar
    FROM counts, totals
    WHERE candidate >= 0
)
SELECT
    candidate, tweets, positive, neutral, negative,
    (positive - negative) / tweets AS lean, pmi, pmi - margin AS low, pmi + margin AS high, is_polar
FROM estimates
