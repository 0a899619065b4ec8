-- Puts a partition's rows from many files in reading order, as the one staged file that ingest/add_tweets takes.
-- One row for each row. A row with no label takes that of its first labelled copy in a later file, as in
-- ingest/match_copies. Copies stay: they are repeats, so a build learns nothing more from them.
COPY (
    WITH numbered AS (
        SELECT *, row_number() OVER (ORDER BY file, place) - 1 AS position
        FROM read_parquet($arrived, hive_partitioning = false)
    ),
    -- Of unlabelled rows with one text, a build can learn only from the first.
    firsts AS (
        SELECT id, text_key, file, time, position, label FROM numbered
        QUALIFY position = min(position) OVER (PARTITION BY text_key)
    ),
    copies AS (
        SELECT firsts.position, later.label, later.position AS later_position
        FROM firsts JOIN numbered AS later USING (id, text_key)
        WHERE firsts.label IS NULL AND later.file > firsts.file
        QUALIFY later.time IS NULL
            OR later.time = coalesce(firsts.time, arg_min(later.time, later.position) OVER (PARTITION BY text_key))
    ),
    filled AS (
        SELECT position, arg_min(label, later_position) AS label FROM copies GROUP BY position
    )
    SELECT
        id, lang, language, text, coalesce(numbered.label, filled.label) AS label, text_key, wording_key, position,
        NULL::BIGINT AS line, NULL::TIMESTAMP AS created_at, NULL::VARCHAR AS extra, NULL::VARCHAR AS category_labels
    FROM numbered LEFT JOIN filled USING (position)
) TO $staged (FORMAT parquet)
