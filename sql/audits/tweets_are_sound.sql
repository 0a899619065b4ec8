-- Tweets with no corpus or file, an unknown label, or a number that another has.
SELECT 'tweet ' || tweet_id AS fault
FROM tweets
WHERE corpus NOT IN (SELECT name FROM corpora)
    OR NOT EXISTS (FROM sources WHERE sources.source_id = tweets.source_id AND sources.corpus = tweets.corpus)
    OR label NOT IN ('positive', 'neutral', 'negative')
UNION ALL
SELECT 'tweet ' || tweet_id FROM tweets GROUP BY tweet_id HAVING count(*) > 1
