-- Files that shared a row which the corpus now lacks. One row for each; NULL stands for those with unlisted copies.
SELECT DISTINCT source_id
FROM orphans
ANTI JOIN (SELECT id, text_key, created_at FROM tweets WHERE corpus = $corpus) AS held
    ON held.text_key = orphans.text_key AND held.id IS NOT DISTINCT FROM orphans.id
    AND (orphans.created_at IS NULL OR orphans.created_at = held.created_at)
