-- The tweets that rows of a file of labels may mean, going by their ids. One row for each row and such tweet.
-- An id that a spreadsheet has rounded lies from `low` to `high`. One that has lost most of its digits, or a row
-- with no id, is looked up by its text.
WITH stored AS NOT MATERIALIZED (
    SELECT tweet_id, id, text, if(regexp_full_match(id, '[0-9]{1,38}'), try_cast(id AS HUGEINT), NULL) AS value
    FROM tweets WHERE corpus = $corpus
),
pairs AS (
    SELECT row, tweet_id FROM given JOIN stored USING (id)
    UNION
    SELECT row, tweet_id FROM given JOIN stored ON value = low::HUGEINT WHERE low = high
    UNION
    SELECT row, tweet_id FROM given JOIN stored ON value BETWEEN low::HUGEINT AND high::HUGEINT WHERE low <> high AND NOT by_text
    UNION
    SELECT row, tweet_id
    FROM (FROM given WHERE by_text) AS vague
    JOIN stored ON regexp_replace(vague.text, '&(amp;)*(amp|lt|gt|quot);|[^\pL\pN]', '', 'g')
        = regexp_replace(stored.text, '&(amp;)*(amp|lt|gt|quot);|[^\pL\pN]', '', 'g')
    WHERE (SELECT bool_or(by_text) FROM given)
)
SELECT row, tweet_id, id AS stored_id, text AS stored_text, tweet_id IN (SELECT tweet_id FROM samples WHERE corpus = $corpus) AS drawn
FROM pairs JOIN stored USING (tweet_id)
ORDER BY row, tweet_id
