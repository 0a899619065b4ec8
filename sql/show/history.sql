-- A term's value through a lexicon's history. One row for each snapshot; the value is NULL where it is no entry.
SELECT lexicon, method, term, value, subjectivity, origin, note
FROM lineage
LEFT JOIN (SELECT * FROM lexicon_entries WHERE list_contains($spellings, term)) USING (name, version)
ORDER BY place, term
