-- A term's nearest neighbours in a build's graph, with their values. One row for each neighbour.
SELECT neighbour, max(similarity) AS similarity, any_value(value) AS value
FROM graph_edges LEFT JOIN entries ON neighbour = entries.term
WHERE build_id = $build_id AND list_contains($spellings, graph_edges.term)
GROUP BY neighbour
ORDER BY similarity DESC, neighbour
LIMIT $top
