-- Tweets whose label in force is none that a person gave them, or is missing though somebody gave one.
SELECT 'tweet ' || tweet_id AS fault
FROM (FROM tweets WHERE label IS NOT NULL) AS labelled
FULL JOIN votes USING (corpus, tweet_id)
GROUP BY corpus, tweet_id
HAVING NOT coalesce(bool_or(labelled.label = votes.label), false)
    AND coalesce(any_value(labelled.label), 'neutral') IN ('positive', 'neutral', 'negative')  -- else it is tweets_are_sound's
