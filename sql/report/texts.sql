-- At most $most scored texts, drawn evenly, to learn spellings from. One row for each tweet.
SELECT text FROM scored WHERE score IS NOT NULL ORDER BY text_key LIMIT $most
