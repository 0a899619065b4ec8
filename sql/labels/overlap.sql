-- How labels that are about to be stored meet the stored ones of their kind, people's or models'. One row for each coder.
SELECT coder, count(*) AS tweets, count(*) FILTER (labels.label <> given.label) AS differing
FROM labels JOIN given USING (tweet_id)
WHERE corpus = $corpus AND model_labelled = $model_labelled
GROUP BY coder
ORDER BY coder
