-- How a file that was just added bears on the corpus's other rows. One row.
SELECT
    (
        SELECT count(DISTINCT tweet_id) FROM matches
        WHERE is_copy AND (label IS NOT NULL AND stored_label IS NULL OR category_labels IS NOT NULL AND stored_classes IS NULL)
    ) AS labels_filled,
    count(*) AS ids_reused
FROM tweets
SEMI JOIN (SELECT id FROM tweets WHERE corpus = $corpus AND source_id <> $source_id) AS others USING (id)
WHERE corpus = $corpus AND source_id = $source_id
