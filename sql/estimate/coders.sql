-- Who gave the labels that an estimate rests on: the `usable` ones, or all if the corpora are $whole. One row.
-- How many people are behind an ingested label is not known. `final` only settles, unless there is nobody else.
SELECT
    greatest(count(DISTINCT coder) FILTER (coder NOT LIKE 'file:%' AND coder <> 'final'), max((coder = 'final')::INTEGER)) AS coders,
    count(*) FILTER (coder LIKE 'file:%') AS ingested
FROM votes
WHERE list_contains($corpora, corpus) AND ($whole OR tweet_id IN (SELECT tweet_id FROM usable))
