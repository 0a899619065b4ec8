-- Up to 20,000 texts of some corpora, drawn by their hashes. One row for each tweet.
SELECT text, coalesce(lang, language) AS lang
FROM tweets
WHERE list_contains($corpora, corpus) AND text IS NOT NULL
ORDER BY text_key, lang
LIMIT 20000
