-- Of the tweets of at most $longest characters, the one with the highest value in each category. One row for each category.
SELECT name, first(text ORDER BY value DESC, tweet_id) AS text
FROM found JOIN categorised USING (tweet_id) JOIN category_names USING (category)
WHERE length(text) <= $longest
GROUP BY name
