-- Sets tweets.label, the label in force, from people's votes. One row for each tweet whose label changes.
-- The coder `final` overrules the rest. Otherwise the label with most votes wins, and in a tie the one given last;
-- an ingested label counts as the oldest. With no vote left, a tweet has no label.
UPDATE tweets SET label = due.label
FROM (
    WITH coded AS (
        SELECT tweet_id FROM labels WHERE corpus = $corpus AND NOT model_labelled
        UNION
        SELECT tweet_id FROM tweets WHERE corpus = $corpus AND label IS DISTINCT FROM ingested_label
    )
    SELECT tweet_id, label
    FROM coded LEFT JOIN (FROM votes WHERE corpus = $corpus) AS cast_votes USING (tweet_id)
    GROUP BY tweet_id, label
    QUALIFY row_number() OVER (
        PARTITION BY tweet_id ORDER BY bool_or(coder = 'final') DESC, count(*) DESC, max(created_at) DESC NULLS LAST, label
    ) = 1
) AS due
WHERE corpus = $corpus AND tweets.tweet_id = due.tweet_id AND tweets.label IS DISTINCT FROM due.label
