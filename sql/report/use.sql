-- How much each entry was used: its matches, and all that they added to scores. One row for each entry that matched.
SELECT term, count(*) AS matches, round(sum(contribution), 6) AS total FROM hits JOIN terms USING (entry) GROUP BY term
