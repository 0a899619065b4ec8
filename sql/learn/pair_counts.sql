-- How many tweets hold both of two candidates. One row for each pair; a candidate paired with itself counts its tweets.
-- Adds up over partitions: count
SELECT entry, other, count(*) AS count
FROM pairs
GROUP BY entry, other
HAVING count(*) >= $floor
