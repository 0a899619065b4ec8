-- Tweets with no corpus or file, an unknown label, or a number that another has.
SELECT 'tweet ' || tweet_id AS fault
FROM tweets
WHERE corpus NOT IN (SELECT name FROM corpora)
    OR source_id NOT IN (SELECT source_id FROM sources)
    OR label NOT IN ('positive', 'neutral', 'negative')
UNION ALL
SELECT 'tweet ' || tweet_id FROM tweets GROUP BY tweet_id HAVING count(*) > 1
