-- The commonest words that a lexicon lacks, each with a value to start from. One row for each word.
-- The value rests on the end of the PMI's interval that is nearer zero: under 1 bit gives 0, and 3 bits give $strong.
WITH judged AS (
    SELECT *, greatest(low, -high) AS lower_bound FROM leans JOIN candidates USING (term)
)
SELECT
    term,
    if(is_topic OR NOT is_polar OR lower_bound < 1, 0, round(sign(pmi) * least(lower_bound / 3, 1) * $strong, 2)) AS value,
    tweets, round(lean, 3) AS lean, positive, neutral, negative
FROM judged
ORDER BY tweets DESC, term
LIMIT $top
