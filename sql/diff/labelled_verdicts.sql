-- The true class and both lexica's verdicts, as class numbers. One row for each labelled tweet.
SELECT new.truth, old.verdict AS before, new.verdict AS after
FROM old_scored AS old JOIN scored AS new USING (tweet_id)
WHERE new.truth IS NOT NULL
