-- What a labelled tweet would score if one of its terms were silent. One row for each tweet and term in it.
SELECT
    tweet_id, entry, truth, verdict,
    round(score - sum(contribution), 9) AS score,
    round(scored.subjectivity - sum(hits.subjectivity), 9) AS subjectivity
FROM scored JOIN hits USING (tweet_id)
WHERE truth IS NOT NULL
GROUP BY tweet_id, entry, truth, verdict, scored.score, scored.subjectivity
