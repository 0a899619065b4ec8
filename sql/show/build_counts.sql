-- The class counts that a build kept, for learn/sentiment_pmi.sql. One row for each of $spellings, and one for all terms.
SELECT term, sum(positive)::BIGINT AS positive, sum(negative)::BIGINT AS negative, 0 AS neutral, NULL AS count
FROM pmi_scores
WHERE build_id = $build_id
GROUP BY ROLLUP (term)
HAVING term IS NULL OR list_contains($spellings, term)
