-- Each verdict's share of the scored tweets under two lexica. One row for each verdict.
SELECT
    'share_' || $labels[class + 1] AS figure,
    (SELECT avg((verdict = class)::INTEGER) FROM old_scored WHERE score IS NOT NULL) AS before,
    (SELECT avg((verdict = class)::INTEGER) FROM scored WHERE score IS NOT NULL) AS after
FROM range(len($labels)) AS classes(class)
ORDER BY class
