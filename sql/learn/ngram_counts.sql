-- Occurrences of the n-grams of one length whose first n - 1 words are frequent. One row for each n-gram.
-- Words are ids, and 0 fills the places past the last word.
-- Adds up over partitions: count
SELECT windows.w1, windows.w2, windows.w3, windows.w4, windows.w5, count(*) AS count
FROM windows
SEMI JOIN prefixes
    ON prefixes.w1 = windows.w1
    AND prefixes.w2 = if($n > 2, windows.w2, 0)
    AND prefixes.w3 = if($n > 3, windows.w3, 0)
    AND prefixes.w4 = if($n > 4, windows.w4, 0)
GROUP BY ALL
HAVING count(*) >= $floor
