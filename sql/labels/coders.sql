-- Who has labelled a corpus with `label`. One row for each coder.
SELECT coder, bool_or(model_labelled) AS model_labelled, count(*) AS labels
FROM (
    SELECT corpus, coder, model_labelled FROM labels
    UNION ALL
    SELECT corpus, coder, model_labelled FROM detached_labels
)
WHERE corpus = $corpus
GROUP BY coder
ORDER BY coder
