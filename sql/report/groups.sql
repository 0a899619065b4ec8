-- The largest groups and those named in $compared: verdicts, and mean score with its 95% margin. One row for each group.
-- $t has Student's t for each number of tweets. Scores that are all alike tell nothing of their spread, and get no margin.
SELECT
    group_name AS name,
    count(*) AS tweets,
    avg((verdict = $negative)::INTEGER) AS negative,
    avg((verdict = $neutral)::INTEGER) AS neutral,
    avg((verdict = $positive)::INTEGER) AS positive,
    avg(score) AS mean,
    $t[least(count(*), len($t))] * nullif(stddev_samp(score), 0) / sqrt(count(*)) AS margin
FROM scored
WHERE score IS NOT NULL AND group_name IS NOT NULL
GROUP BY group_name
QUALIFY row_number() OVER (ORDER BY count(*) DESC, group_name) <= $top OR list_contains($compared, group_name)
ORDER BY tweets DESC, name
