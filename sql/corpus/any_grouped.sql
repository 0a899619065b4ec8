-- Whether any tweet has a value of the one column in $by. One row, or none.
SELECT 1 AS found FROM grouped_tweets($corpora, $by) WHERE groups[1] IS NOT NULL LIMIT 1
