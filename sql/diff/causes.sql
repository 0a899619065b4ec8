-- The terms that moved each relabelled tweet. One row for each tweet and term that pushed it the way that it went.
-- A term pushes by its contribution, or by its subjectivity: more of that leads away from neutral.
CREATE TABLE causes AS
WITH signed AS (
    SELECT tweet_id, term, contribution, hits.subjectivity FROM hits JOIN terms USING (entry)
    UNION ALL
    SELECT tweet_id, coalesce(new_term, term), -contribution, -old_hits.subjectivity
    FROM old_hits JOIN old_terms USING (entry) LEFT JOIN respelled USING (term)
)
SELECT
    tweet_id, term,
    round(
        sum(contribution) * sign(after::INTEGER - before)
        + sum(subjectivity) * ((before = $neutral)::INTEGER - (after = $neutral)::INTEGER),
        9
    ) AS push
FROM signed JOIN relabelled USING (tweet_id)
GROUP BY tweet_id, term, before, after
HAVING push > 0
