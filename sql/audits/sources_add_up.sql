-- Files whose row counts do not add up, or differ from the rows that the store holds.
SELECT path AS fault
FROM sources
WHERE rows_read <> rows_stored + rows_skipped + rows_rejected
    OR rows_stored <> (SELECT count(*) FROM tweets WHERE tweets.source_id = sources.source_id AND tweets.corpus = sources.corpus)
    OR rows_rejected <> (SELECT count(*) FROM rejected_rows WHERE rejected_rows.source_id = sources.source_id)
