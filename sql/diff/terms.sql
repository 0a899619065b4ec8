-- The terms that changed labels. One row for each term: its tweets, and the labelled ones that became right or wrong.
SELECT
    term,
    count(*) AS tweets,
    count(*) FILTER (after = truth) AS mended,
    count(*) FILTER (before = truth) AS broken
FROM causes JOIN relabelled USING (tweet_id)
GROUP BY term
ORDER BY tweets DESC, term
