-- What one coder made of a corpus. One row for each label.
SELECT coder, label, count(*) AS tweets FROM labels WHERE corpus = $corpus AND coder = $coder GROUP BY ALL ORDER BY ALL
