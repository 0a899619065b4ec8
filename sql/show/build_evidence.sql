-- The class counts that a build saw for a term, and its PMI with a 95% interval. One row for each spelling.
-- The standard error is from the `estimates` of learn/sentiment_pmi.sql. A fuzzy build has counts and no PMI.
SELECT
    'the build' AS counted_by, kept.positive, kept.negative,
    kept.pmi, kept.pmi - 1.96 * error AS low, kept.pmi + 1.96 * error AS high
FROM pmi_scores AS kept JOIN estimates USING (term)
WHERE build_id = $build_id
ORDER BY term
