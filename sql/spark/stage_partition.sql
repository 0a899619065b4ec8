-- Puts a partition's rows from many files in reading order, as the one staged file that ingest/add_tweets takes.
-- One row for each row, less those that ingest would skip because their id and text both came in an earlier file.
COPY (
    WITH new AS (
        SELECT * FROM read_parquet($arrived, hive_partitioning = false)
        QUALIFY id IS NULL OR file = min(file) OVER (PARTITION BY text_key, id)
    )
    SELECT
        id, lang, text, label, text_key, wording_key,
        row_number() OVER (ORDER BY file, start, place) - 1 AS position,
        NULL::BIGINT AS line, NULL::TIMESTAMP AS created_at, NULL::VARCHAR AS extra
    FROM new
) TO $staged (FORMAT parquet)
