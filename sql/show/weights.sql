-- A term's weights through a lexicon's history. One row for each snapshot and category that has it.
SELECT lexicon, term, category, weight
FROM lineage JOIN lexicon_categories USING (name, version)
WHERE list_contains($spellings, term)
ORDER BY place, term, category
