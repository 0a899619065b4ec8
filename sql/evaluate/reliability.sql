-- How often a verdict is right, by how sure it was. One row for each tenth of probability that has a labelled tweet.
-- Over all rows, `error` adds up to the expected calibration error.
SELECT
    avg(confidence) AS confidence,
    avg((verdict = truth)::INTEGER) AS accuracy,
    count(*) AS tweets,
    abs(sum(confidence - (verdict = truth)::INTEGER)) / sum(count(*)) OVER () AS error
FROM scored
WHERE truth IS NOT NULL AND scored.confidence IS NOT NULL
GROUP BY least(floor(scored.confidence * 10), 9)
ORDER BY 1
