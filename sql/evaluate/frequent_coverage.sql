-- FWiL: the share of the 1,000 commonest words, stop words aside, that are entries. One row.
SELECT avg(is_entry::INTEGER) AS fwil
FROM (SELECT is_entry FROM words WHERE NOT stopword ORDER BY count DESC, word LIMIT 1000)
