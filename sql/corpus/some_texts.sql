-- Up to 20,000 texts of some corpora, drawn by their hashes. One row for each tweet.
SELECT text FROM tweets WHERE list_contains($corpora, corpus) AND text IS NOT NULL ORDER BY text_key LIMIT 20000
