-- Gives each tweet that files share the time that any of them has, with its seconds, and the label of the latest that has one.
-- With a $source_id, only that file's tweets are looked at. Coders' labels are weighed afterwards, by labels/put_in_force.
UPDATE tweets
SET ingested_label = given.label, label = given.label, category_labels = given.category_labels, created_at = given.created_at
FROM (
    SELECT tweet_id, arg_max(label, source_id) AS label, arg_max(category_labels, source_id) AS category_labels, max(created_at) AS created_at
    FROM shared_rows
    WHERE corpus = $corpus
        AND tweet_id IN (SELECT tweet_id FROM shared_rows WHERE source_id = coalesce($source_id, source_id))
    GROUP BY tweet_id
) AS given
WHERE corpus = $corpus AND tweets.tweet_id = given.tweet_id
    AND (ingested_label IS DISTINCT FROM given.label OR tweets.created_at IS DISTINCT FROM given.created_at
        OR tweets.category_labels IS DISTINCT FROM given.category_labels)
