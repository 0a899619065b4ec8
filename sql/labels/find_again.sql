-- The tweets that detached labels belong to now: those with the same id and text. One row for each label that has one.
-- Among copies it is the one in the same file, at the same place. A label that the coder has given it since stands.
CREATE OR REPLACE TEMP TABLE found_again AS
WITH detached AS (
    SELECT rowid AS detached_row, * FROM detached_labels WHERE corpus = $corpus
),
held AS (
    SELECT tweet_id, source_id, path, id, text_key,
        row_number() OVER (PARTITION BY source_id, id, text_key ORDER BY tweet_id) AS copy
    FROM tweets SEMI JOIN detached USING (text_key) JOIN sources USING (corpus, source_id)
    WHERE corpus = $corpus
),
files AS (
    SELECT source_id, id, text_key, max(copy) AS copies FROM held GROUP BY ALL
),
best AS (
    SELECT detached.*, tweet_id, held.path = detached.path AND held.copy = detached.copy AS in_place
    FROM detached
    JOIN files ON files.text_key = detached.text_key AND files.id IS NOT DISTINCT FROM detached.id
    JOIN held ON held.text_key = files.text_key AND held.id IS NOT DISTINCT FROM files.id
        AND held.source_id = files.source_id AND held.copy = least(detached.copy, copies)
    QUALIFY row_number() OVER (PARTITION BY detached_row ORDER BY held.path = detached.path DESC, held.source_id DESC) = 1
)
SELECT * EXCLUDE (path, id, text, text_key, copy, in_place)
FROM best ANTI JOIN labels USING (corpus, tweet_id, coder)
QUALIFY row_number() OVER (PARTITION BY tweet_id, coder ORDER BY in_place DESC, created_at DESC, detached_row) = 1
