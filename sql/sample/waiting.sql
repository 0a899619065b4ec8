-- The drawn tweets that have no label, in the order for labelling them. One row for each tweet of $draw, or of any draw.
SELECT tweet_id, id, text, label
FROM samples JOIN tweets USING (corpus, tweet_id)
WHERE corpus = $corpus AND purpose = $purpose AND draw = coalesce($draw, draw) AND label IS NULL
ORDER BY draw, position
