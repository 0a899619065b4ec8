-- What writing over a coder's file would lose. One row: its `given` labels that are not stored, and the drawn tweets
-- that wait in its $blank rows. A label that $settles a dispute repeats some coder's, so only `final` can have stored it.
SELECT
    (
        SELECT count(*) FROM given
        ANTI JOIN (FROM labels WHERE coder = 'final' OR NOT $settles) AS stored
            ON stored.tweet_id = try_cast(given.tweet_id AS BIGINT) AND stored.label = given.label
    ) AS unsaved,
    (
        SELECT count(*) FROM tweets SEMI JOIN samples USING (corpus, tweet_id)
        WHERE label IS NULL AND tweet_id IN (SELECT try_cast(unnest($blank::TEXT[]) AS BIGINT))
    ) AS waiting
