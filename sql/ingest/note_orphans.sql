-- Before files are dropped: the rows that other files hold only through them. One row for each such file and row.
-- If there are files whose copies are $unlisted, any row may be theirs.
INSERT INTO orphans
WITH leaving AS (
    FROM tweets WHERE corpus = $corpus AND list_contains($source_ids, source_id)
)
SELECT shared_rows.source_id, id, text_key, shared_rows.created_at, shared_rows.label, shared_rows.category_labels
FROM leaving JOIN shared_rows USING (corpus, tweet_id)
WHERE NOT list_contains($source_ids, shared_rows.source_id)
UNION
SELECT NULL, id, text_key, created_at, NULL, NULL FROM leaving WHERE $unlisted
