-- How many of the `measured` tweets have a text whose label shaped a lexicon. One row.
-- Each of `its_lessons` names a set of rows, or a file, which counts in whichever corpus holds it.
WITH files AS (
    SELECT DISTINCT use, corpus, source_id FROM its_lessons JOIN sources USING (sha256)
),
seen AS (
    SELECT use, text_key FROM its_lessons JOIN row_sets USING (rows_hash)
    UNION
    SELECT use, text_key FROM files JOIN tweets USING (corpus, source_id)
    ANTI JOIN shared_rows USING (corpus, source_id, tweet_id)
    WHERE coalesce(label, category_labels) IS NOT NULL
    UNION
    SELECT use, text_key FROM files JOIN shared_rows USING (corpus, source_id) JOIN tweets USING (corpus, tweet_id)
    WHERE coalesce(shared_rows.label, shared_rows.category_labels) IS NOT NULL
)
SELECT
    count(*) AS tweets,
    count(*) FILTER (text_key IN (SELECT text_key FROM seen WHERE use = 'learned')) AS learned_from,
    count(*) FILTER (text_key IN (SELECT text_key FROM seen WHERE use = 'tuned')) AS tuned_on
FROM measured
