-- The class counts that a build saw for a term, and its PMI with a 95% interval. One row for each spelling.
-- The standard error is that of learn/sentiment_pmi.sql, under the build's own smoothing.
WITH scores AS (SELECT * FROM pmi_scores WHERE build_id = $build_id),
prior AS (
    SELECT
        (sum(positive) + 1) / (sum(positive) + sum(negative) + 2) AS positive_share,
        2 * coalesce(
            (SELECT max(try_cast(parameters ->> 'smoothing' AS DOUBLE)) FROM lexicon_versions WHERE build_id = $build_id),
            4
        ) AS added
    FROM scores
),
bounded AS (
    SELECT
        *,
        1.96 * sqrt(1 / (positive + added * positive_share) + 1 / (negative + added * (1 - positive_share))) / ln(2) AS margin
    FROM scores, prior
    WHERE list_contains($spellings, term)
)
SELECT 'the build' AS counted_by, positive, negative, pmi, pmi - margin AS low, pmi + margin AS high FROM bounded ORDER BY term
