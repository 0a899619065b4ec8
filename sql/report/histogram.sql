-- Scores by class (Fredriksen et al., Figures 4 and 5). One row for each class and bin; the end bins take the tails.
-- The class is the label if $by_label, else the verdict.
SELECT
    if($by_label, truth, verdict) AS class,
    round(least(greatest(score, $low), $high) / $width) * $width AS score,
    count(*) AS tweets
FROM scored
WHERE scored.score IS NOT NULL AND class IS NOT NULL
GROUP BY ALL
ORDER BY ALL
