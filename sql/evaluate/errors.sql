-- The terms behind the most mistakes. One row for each term.
-- A mistake is a tweet whose verdict would be nearer its label without the term; a rescue is one that would be further.
WITH effects AS (
    SELECT tweet_id, entry, abs(verdict::INTEGER - truth) - abs(verdict_without::INTEGER - truth) AS harm FROM silenced
),
counted AS (
    SELECT
        entry,
        count(*) AS tweets,
        count(*) FILTER (harm > 0) AS mistakes,
        count(*) FILTER (harm < 0) AS rescues,
        min(tweet_id) FILTER (harm > 0) AS tweet_id
    FROM effects
    GROUP BY entry
)
SELECT term, value, terms.subjectivity, tweets, mistakes, rescues, text AS example
FROM counted JOIN terms USING (entry) JOIN scored USING (tweet_id)
ORDER BY mistakes DESC, rescues, term
LIMIT $top
