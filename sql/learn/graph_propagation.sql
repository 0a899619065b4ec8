-- What the seeds pass to each node (Velikovich et al.). One row for each node that a seed reaches.
-- A path has at most $max_path edges and weighs the product of their similarities; each seed's heaviest counts.
-- sum = Σ value * weight: the positive max paths less the negative ones.   mean = sum / (Σ weight + $prior_weight)
-- The sums are DECIMAL, so that they do not depend on the order of the rows.
WITH RECURSIVE paths AS (
    SELECT node AS seed, node, 1::DOUBLE AS weight, 0 AS length FROM seeds
    UNION ALL
    SELECT seed, neighbour, max(weight * similarity), length + 1
    FROM paths JOIN edges USING (node)
    WHERE length < $max_path
    GROUP BY seed, neighbour, length
),
heaviest AS (
    SELECT seed, node, max(weight) AS weight FROM paths GROUP BY seed, node
),
totals AS (
    SELECT
        heaviest.node,
        sum((value * weight)::DECIMAL(18, 9))::DOUBLE AS passed,
        sum(weight::DECIMAL(18, 9))::DOUBLE AS weight
    FROM heaviest JOIN seeds ON seeds.node = heaviest.seed
    GROUP BY heaviest.node
)
SELECT node, passed AS sum, passed / (weight + $prior_weight) AS mean FROM totals
