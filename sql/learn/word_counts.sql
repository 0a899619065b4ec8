-- How often each spelling occurs, and how it is written. One row for each spelling.
-- `inner_count` leaves out the places where any word may have a capital: sentence starts, headlines and shouting.
-- Adds up over partitions: count, inner_count, capitalised, hashtags, as_person, as_noun
SELECT
    key,
    count(*) AS count,
    count(*) FILTER (is_inner) AS inner_count,
    count(*) FILTER (is_inner AND capitalised) AS capitalised,
    count(*) FILTER (hashtag) AS hashtags,
    count(*) FILTER (as_person) AS as_person,
    count(*) FILTER (as_noun) AS as_noun
FROM tokens
GROUP BY key
HAVING count(*) >= $floor
