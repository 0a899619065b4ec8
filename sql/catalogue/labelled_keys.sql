-- What identifies the labelled tweets of some corpora. One row for each tweet.
SELECT text_key, label FROM tweets WHERE list_contains($corpora, corpus) AND label IS NOT NULL AND text IS NOT NULL
