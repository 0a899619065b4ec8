-- PMI of each entry with each category, against the texts outside it. One row for each pair that is found together.
-- log2( freq(w, c) * freq(not c) / (freq(w, not c) * freq(c)) ), with $smoothing shared by size, as in sentiment_pmi.
-- A corpus that never has a class says nothing of it, unless it has no class at all. `error` is the standard error.
-- `occurrences` has a row for each text and entry in it, and one for each text as entry -1.
WITH counts AS MATERIALIZED (
    SELECT entry, corpus, classes, count(*) AS texts FROM occurrences GROUP BY ALL
),
inside AS (
    SELECT entry, corpus, category, sum(texts) AS texts
    FROM (SELECT entry, corpus, texts, unnest(string_split(classes, ';')) AS category FROM counts)
    GROUP BY ALL
),
judged AS (
    SELECT corpus, category FROM inside WHERE entry = -1 AND category <> ''
    UNION
    SELECT corpus, category
    FROM (SELECT corpus FROM inside GROUP BY corpus HAVING max(category) = ''), (SELECT DISTINCT category FROM inside WHERE category <> '')
),
pairs AS (
    SELECT entry, category, sum(inside.texts)::BIGINT AS members, sum(anywhere.texts)::BIGINT - members AS others
    FROM (SELECT entry, corpus, sum(texts) AS texts FROM counts GROUP BY ALL) AS anywhere
    JOIN judged USING (corpus)
    LEFT JOIN inside USING (entry, corpus, category)
    GROUP BY entry, category
    HAVING members > 0
),
smoothed AS (
    SELECT
        *,
        members + 2 * $smoothing * all_members / (all_members + all_others) AS in_members,
        others + 2 * $smoothing * all_others / (all_members + all_others) AS in_others
    FROM pairs
    JOIN (SELECT category, members + 1 AS all_members, others + 1 AS all_others FROM pairs WHERE entry = -1) USING (category)
)
SELECT
    entry, category, members, others,
    log2(in_members * all_others / (in_others * all_members)) AS pmi,
    sqrt(1 / in_members + 1 / in_others) / ln(2) AS error
FROM smoothed
ORDER BY entry, category
