-- What a store holds. One row for each corpus, and one for each snapshot.
SELECT 'corpus' AS kind, name, NULL::INTEGER AS version, corpora.lang, count(tweet_id) AS rows, count(label) AS labelled,
    NULL AS method, NULL AS parent, NULL AS content_hash, corpora.created_at, NULL::BIGINT AS categories
FROM (SELECT DISTINCT ON (name) * FROM corpora ORDER BY name, created_at) AS corpora
LEFT JOIN tweets ON corpus = name
GROUP BY name, corpora.lang, corpora.created_at
UNION ALL
SELECT 'lexicon', name, version, lang, entries, NULL, method, parent, content_hash, created_at,
    try(json_array_length(categories, '$.names'))::BIGINT
FROM lexicon_versions
ORDER BY kind, name, version
