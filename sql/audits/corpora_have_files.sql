-- Corpora that have lost all their files, and files that have lost their corpus.
SELECT coalesce(name, path) AS fault FROM corpora FULL JOIN sources ON corpus = name WHERE name IS NULL OR source_id IS NULL
