-- The examples of a fit, by who labelled them. One row for each corpus and model; '' stands for people.
-- The sums are DECIMAL, so that they do not depend on the order of the rows.
SELECT
    corpus, model, count(*) AS texts,
    sum(negative::DECIMAL(18, 4))::DOUBLE AS negative,
    sum(neutral::DECIMAL(18, 4))::DOUBLE AS neutral,
    sum(positive::DECIMAL(18, 4))::DOUBLE AS positive
FROM read_parquet($parts, hive_partitioning = false)
GROUP BY ALL
ORDER BY corpus, model
