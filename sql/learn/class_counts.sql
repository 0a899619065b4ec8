-- How many tweets of each class hold each candidate. One row for each candidate; candidate -1 counts the tweets.
-- Classes: 0 negative, 1 neutral, 2 positive, 3 undecided.
-- Adds up over partitions: count, positive, negative, neutral, own_labels
SELECT
    entry,
    count(*) FILTER (class = 2) AS positive,
    count(*) FILTER (class = 0) AS negative,
    count(*) FILTER (class = 1) AS neutral,
    count(*) FILTER (class IN (0, 2) AND own_label) AS own_labels,
    count(*) AS count
FROM occurrences
GROUP BY entry
HAVING count(*) >= $floor
