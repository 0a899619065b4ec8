-- grouped_tweets(corpora, columns), for this connection. One row for each tweet, with its value of each column in `groups`.
-- A file's column is `key` in `extra`, or `inner` within `outer`. An empty value is NULL.
CREATE OR REPLACE TEMP MACRO grouped_tweets(names, columns) AS TABLE
SELECT *, list_transform(
    columns::STRUCT(name TEXT, kind TEXT, key TEXT, "outer" TEXT, "inner" TEXT)[],
    lambda it: nullif(CASE it.kind
        WHEN 'file' THEN coalesce(
            json_extract_string(extra, it.key),
            CASE WHEN it.inner <> '/' THEN try(json_extract_string(json_extract_string(extra, it.outer), it.inner)) END
        )
        WHEN 'period' THEN CASE it.name
            WHEN 'hour' THEN strftime(created_at, '%Y-%m-%d %H:00')
            WHEN 'day' THEN strftime(created_at, '%Y-%m-%d')
            WHEN 'week' THEN strftime(date_trunc('week', created_at), '%Y-%m-%d')
            WHEN 'month' THEN strftime(created_at, '%Y-%m')
        END
        WHEN 'corpus' THEN corpus
        WHEN 'lang' THEN coalesce(language, lang)
        WHEN 'label' THEN label
    END, '')
) AS groups
FROM tweets
WHERE list_contains(names, corpus)
