-- How many tweets take their class from a label, how many from a verdict, and how many are not scored. One row.
SELECT
    count(truth) FILTER (score IS NOT NULL) AS labels,
    count(score) FILTER (truth IS NULL) AS verdicts,
    count(*) - count(score) AS unscored
FROM scored
