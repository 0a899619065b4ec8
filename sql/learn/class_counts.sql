-- How many tweets of each class hold each entry. One row for each entry; entry -1 counts the tweets.
-- Adds up over partitions: count, positive, negative, neutral, own_labels
SELECT
    entry,
    count(*) FILTER (class = $positive) AS positive,
    count(*) FILTER (class = $negative) AS negative,
    count(*) FILTER (class = $neutral) AS neutral,
    count(*) FILTER (class IN ($negative, $positive) AND own_label) AS own_labels,
    count(*) AS count
FROM occurrences
GROUP BY entry
HAVING count(*) >= $floor
