-- What a build of categories learns from, in an order that does not depend on the files'. Texts in `held_out` are left out.
-- One row for each distinct text and set of classes; with $unlabelled, also one for each group of near copies that have none.
WITH usable AS (
    FROM tweets ANTI JOIN held_out USING (text_key)
    WHERE list_contains($corpora, corpus) AND noise IS DISTINCT FROM 'empty'
        AND coalesce(lang = $lang, list_contains($found_as, language), true)
        AND (category_labels IS NOT NULL OR $unlabelled AND noise IS NULL)
)
SELECT corpus, text, text_key, category_labels, NULL::VARCHAR AS label
FROM usable
QUALIFY 1 = row_number() OVER (
    PARTITION BY if(category_labels IS NULL, wording_key, text_key), category_labels ORDER BY text_key, corpus, tweet_id
)
ORDER BY text_key, category_labels
