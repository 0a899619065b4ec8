-- Stores a snapshot's scores. One row for each tweet that it scored.
INSERT INTO scores
SELECT $name, $version, corpus, tweet_id, sentiment_score, sentiment_label, sentiment_subjectivity, sentiment_matches
FROM read_parquet($parts, hive_partitioning = false)
WHERE sentiment_lexicon = $name || '@' || $version
