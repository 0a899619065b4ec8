-- Sentiment over time. One row for each period, and one for each period and group in $compared.
-- The margin is that of groups.sql.
WITH dated AS (
    SELECT time_bucket($period::INTERVAL, created_at) AS period, group_name, score, verdict
    FROM scored
    WHERE created_at IS NOT NULL AND score IS NOT NULL
)
SELECT
    period, group_name, count(*) AS tweets, avg(score) AS mean,
    $t[least(count(*), len($t))] * nullif(stddev_samp(score), 0) / sqrt(count(*)) AS margin,
    count(*) FILTER (verdict = $negative) AS negative,
    count(*) FILTER (verdict = $neutral) AS neutral,
    count(*) FILTER (verdict = $positive) AS positive
FROM dated
GROUP BY GROUPING SETS ((period), (period, group_name))
HAVING grouping(group_name) = 1 OR list_contains($compared, group_name)
ORDER BY period, group_name
