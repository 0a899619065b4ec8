-- The tweets that a build in $lang leaves out. One row for each other language.
-- A mark decides. With none, the language that ingest found must be in $found_as; 0.1.0 found none.
SELECT coalesce(lang, language) AS language, count(*) AS tweets
FROM tweets
WHERE list_contains($corpora, corpus) AND noise IS DISTINCT FROM 'empty'
    AND NOT coalesce(lang = $lang, list_contains($found_as, language), true)
GROUP BY 1
