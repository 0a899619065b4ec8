-- Sentiment PMI of each candidate term. One row for each term.
-- log2( freq(w, pos) * freq(neg) / (freq(w, neg) * freq(pos)) ), with $smoothing added to both counts on average.
-- The smoothing is shared by class size, so that a term with no evidence scores 0 however uneven the classes are.
-- `subjectivity` is the same measure for polar against neutral tweets, and `error` the standard error of `pmi`.
WITH totals AS (
    SELECT sum(positive) + 1 AS all_positive, sum(negative) + 1 AS all_negative, sum(neutral) + 1 AS all_neutral
    FROM counts
),
smoothed AS (
    SELECT
        *,
        all_positive + all_negative AS all_polar,
        positive + 2 * $smoothing * all_positive / all_polar AS in_positive,
        negative + 2 * $smoothing * all_negative / all_polar AS in_negative,
        positive + negative + 2 * $smoothing * all_polar / (all_polar + all_neutral) AS in_polar,
        neutral + 2 * $smoothing * all_neutral / (all_polar + all_neutral) AS in_neutral
    FROM counts, totals
)
SELECT
    term, positive, negative, neutral, count,
    log2(in_positive * all_negative / (in_negative * all_positive)) AS pmi,
    log2(in_polar * all_neutral / (in_neutral * all_polar)) AS subjectivity,
    sqrt(1 / in_positive + 1 / in_negative) / ln(2) AS error
FROM smoothed
ORDER BY term
