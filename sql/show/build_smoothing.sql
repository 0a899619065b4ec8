-- The smoothing of a build's PMI. One row. A method that has no such setting uses the default of `pmi`.
SELECT coalesce(max(try_cast(parameters ->> 'smoothing' AS DOUBLE)), 4) FROM lexicon_versions WHERE build_id = $build_id
