-- The categories that a tweet has under one lexicon and not the other. One row for each tweet and such category.
CREATE TABLE recategorised AS
SELECT tweet_id, name, old.category IS NULL AS is_gained
FROM (FROM old_found JOIN old_category_names USING (category)) AS old
FULL JOIN (FROM found JOIN category_names USING (category)) AS new USING (tweet_id, name)
WHERE old.category IS NULL OR new.category IS NULL
