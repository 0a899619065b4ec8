-- What identifies the rows of some files. One row for each distinct id and text.
SELECT DISTINCT id, text_key FROM tweets WHERE list_contains($source_ids, source_id)
