-- Sentiment PMI of each term. One row for each term.
-- log2( freq(w, pos) * freq(neg) / (freq(w, neg) * freq(pos)) ), with $smoothing added to both counts on average.
-- The smoothing is shared by class size, so that a term with no evidence scores 0 however uneven the classes are.
-- The classes' sizes are the row of `counts` that has no term; failing that, as in the paper, the sums over the terms.
-- `subjectivity` is the same measure for polar against neutral tweets, and `error` the standard error of `pmi`.
WITH sizes AS (
    SELECT sum(positive)::BIGINT + 1 AS all_positive, sum(negative)::BIGINT + 1 AS all_negative, sum(neutral)::BIGINT + 1 AS all_neutral
    FROM counts
    WHERE term IS NULL OR NOT EXISTS (FROM counts WHERE term IS NULL)
),
smoothed AS (
    SELECT
        *,
        all_positive + all_negative AS all_polar,
        positive + 2 * $smoothing * all_positive / all_polar AS in_positive,
        negative + 2 * $smoothing * all_negative / all_polar AS in_negative,
        positive + negative + 2 * $smoothing * all_polar / (all_polar + all_neutral) AS in_polar,
        neutral + 2 * $smoothing * all_neutral / (all_polar + all_neutral) AS in_neutral
    FROM counts, sizes
    WHERE term IS NOT NULL
)
SELECT
    term, positive, negative, neutral, count, all_positive, all_negative, all_neutral,
    log2(in_positive * all_negative / (in_negative * all_positive)) AS pmi,
    log2(in_polar * all_neutral / (in_neutral * all_polar)) AS subjectivity,
    sqrt(1 / in_positive + 1 / in_negative) / ln(2) AS error
FROM smoothed
ORDER BY term
