-- The tweets of some corpora that are labelled with categories, noise included. One row for each tweet.
SELECT tweet_id, corpus, lang, text, category_labels AS label, text_key
FROM tweets
WHERE list_contains($corpora, corpus) AND category_labels IS NOT NULL AND text IS NOT NULL
ORDER BY tweet_id
