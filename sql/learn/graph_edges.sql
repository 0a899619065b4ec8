-- The similarity graph. One row for each node and neighbour, in both directions.
-- Two nodes are joined when their cosine reaches $min_similarity and either is among the other's nearest.
SELECT node, neighbour, max(similarity) AS similarity
FROM (
    SELECT node, neighbour, similarity FROM nearest
    UNION ALL
    SELECT neighbour, node, similarity FROM nearest
)
WHERE similarity >= $min_similarity
GROUP BY node, neighbour
ORDER BY node, neighbour
