-- A snapshot's weights. One row for each term and category.
SELECT term, category, weight
FROM lexicon_categories
WHERE name = $name AND version = $version
