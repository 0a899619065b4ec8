-- The true class and the verdict, as class numbers. One row for each labelled tweet.
SELECT truth, verdict FROM scored WHERE truth IS NOT NULL ORDER BY tweet_id
