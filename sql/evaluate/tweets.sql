-- The tweets of some corpora that have a text, each with its group. One row for each tweet.
-- The group is the column $by: one of the file's own ($key, or $inner within $outer), else one of lexdb's.
SELECT
    tweet_id, id, created_at, lang, text, label,
    CASE WHEN $by IS NOT NULL THEN nullif(coalesce(
        json_extract_string(extra, $key),
        try(json_extract_string(json_extract_string(extra, $outer), $inner)),
        CASE $by WHEN 'corpus' THEN corpus WHEN 'lang' THEN lang WHEN 'label' THEN label END
    ), '') END AS group_name
FROM tweets
WHERE list_contains($corpora, corpus) AND text IS NOT NULL
