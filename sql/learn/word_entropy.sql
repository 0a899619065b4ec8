-- The entropy of each word over the tweets: -sum(L * ln L), L being its share of a tweet's words. One row for each word.
-- Summed as decimals, which unlike doubles add up alike on any number of threads.
SELECT id, sum((-share * ln(share))::DECIMAL(18, 9))::DOUBLE AS entropy
FROM shares
GROUP BY id
