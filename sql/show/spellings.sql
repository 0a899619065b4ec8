-- The terms in some snapshots and in one build's evidence. One row for each spelling.
SELECT term FROM lexicon_entries SEMI JOIN lineage USING (name, version)
UNION SELECT term FROM pmi_scores WHERE build_id = $build_id
UNION SELECT term FROM graph_edges WHERE build_id = $build_id
