-- How often each entry was matched. One row for each entry that was.
SELECT term, count(*) AS matches FROM category_hits GROUP BY term
