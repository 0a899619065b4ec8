-- The examples of a fit of categories. One row for each corpus and class that it has, with the corpus's size.
WITH examples AS (
    SELECT corpus, category_labels, count(*) OVER (PARTITION BY corpus) AS texts
    FROM read_parquet($parts, hive_partitioning = false)
)
SELECT corpus, texts, category, count(*) AS members
FROM (SELECT corpus, texts, unnest(string_split(category_labels, ';')) AS category FROM examples)
GROUP BY ALL
ORDER BY corpus, category
