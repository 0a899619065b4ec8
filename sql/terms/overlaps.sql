-- The share of one leading term's tweets that also hold another. One row for each side and ordered pair of terms.
-- `found` comes first: joined to `ranked` by the side alone, every tweet would meet every term.
WITH found AS MATERIALIZED (
    SELECT tweet_id, side, family FROM occurrences SEMI JOIN ranked USING (family) JOIN sides USING (tweet_id)
),
held AS MATERIALIZED (
    SELECT tweet_id, side, family, tweets FROM found JOIN ranked USING (side, family)
)
SELECT one.side, one.family, other.family AS other, count(*) / one.tweets AS share
FROM held AS one JOIN held AS other USING (tweet_id)
GROUP BY one.side, one.family, other.family, one.tweets
HAVING share >= $least
