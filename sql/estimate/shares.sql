-- Each class's share with its 95% interval, from `tallies`. One row for each class and group of the columns at $places.
--
--   share = weighted mean of the labels + trust * (mean prediction for all tweets - mean prediction for the labelled)
--
-- That is the difference estimator, or prediction-powered inference. The interval is Wilson's, on the number of plain
-- random labels that would be as precise. Tweets that had no chance of a label are `uncovered`, and may be of any class.
WITH parts AS MATERIALIZED (
    SELECT
        list_select(groups, $places::BIGINT[]) AS groups, class, tweets, chance, is_used, given, verdict,
        predicted[list_position($labels, class)] AS predicted,
        if(list_contains(given, class), tweets / len(given), 0) AS known,  -- tied labels get equal parts
        if(given IS NULL, tweets, 0) AS unknown,
        chance > 0 AND bool_or(is_used) OVER (PARTITION BY list_select(groups, $places::BIGINT[])) AS is_covered
    FROM tallies, unnest($labels) AS classes(class)
),
totals AS MATERIALIZED (
    SELECT
        groups, class,
        sum(tweets) AS size,
        sum(if(verdict = class, tweets, 0)) / sum(tweets) FILTER (verdict IS NOT NULL) AS counted,
        sum(if(is_covered, tweets, 0)) AS covered,
        sum(if(is_covered, known, 0)) AS known,
        sum(if(is_covered, unknown, 0)) AS unknown,
        sum(predicted) FILTER (is_covered) / covered AS predicted,
        sum(tweets / chance) FILTER (is_covered) * sum(tweets * chance) / covered ** 2 AS design_effect,
        sum(if(is_covered, 0, parts.known)) AS uncovered_known,
        sum(if(is_covered, 0, parts.unknown)) AS uncovered_unknown,
        sum(if(is_covered OR given IS NOT NULL, 0, parts.predicted)) AS uncovered_predicted
    FROM parts
    GROUP BY groups, class
),
-- Weights add up to 1 in each group.
labelled AS (
    SELECT groups, class, known AS truth, predicted, 1 / chance / sum(1 / chance) OVER (PARTITION BY groups, class) AS weight
    FROM parts WHERE is_used
),
centred AS MATERIALIZED (
    SELECT
        *,
        sum(weight * truth) OVER its AS mean_truth,
        sum(weight * predicted) OVER its AS mean_predicted,
        truth - mean_truth AS truth_off,
        predicted - mean_predicted AS predicted_off,
        weight ** 2 / sum(weight ** 2) OVER its AS influence,
        1 / sum(weight ** 2) OVER its AS kish_size
    FROM labelled
    WINDOW its AS (PARTITION BY groups, class)
),
-- The slope of labels on predictions, one for all classes so that shares add up to 1. With few labels it stays near 1.
slopes AS (
    SELECT groups, least(greatest(
        (sum(kish_size * influence * truth_off * predicted_off) + 1) / (sum(kish_size * influence * predicted_off ** 2) + 1), 0
    ), 1) AS trust
    FROM centred GROUP BY groups
),
corrected AS (
    SELECT
        groups, class, count(*) AS labels,
        -- The second is less if the labels happen to miss the part of a group that was drawn most thinly.
        greatest(least(any_value(kish_size), count(*) / any_value(design_effect)), 1) AS sample_size,
        any_value(mean_truth + trust * (totals.predicted - mean_predicted)) AS raw_share,
        sum(influence * (truth_off - trust * predicted_off) ** 2) AS error_variance
    FROM centred JOIN slopes USING (groups) JOIN totals USING (groups, class)
    GROUP BY groups, class
),
-- What is known stands, and only the unlabelled tweets are shared out.
bounded AS (
    SELECT
        *,
        greatest(raw_share * covered - known, 0) AS excess,
        (known + unknown * excess / greatest(sum(excess) OVER (PARTITION BY groups), 1e-12)) / covered AS p
    FROM totals JOIN corrected USING (groups, class)
),
effective AS (
    SELECT
        groups, class, labels, sample_size, p,
        -- The 1s keep a few lucky labels from vouching for the lexicon.
        (sample_size * error_variance + 1) / (sample_size * p * (1 - p) + 1) AS variance_ratio,
        1 / greatest(variance_ratio * (1 / sample_size - 1 / covered), 1e-18) AS n,
        -- Student's t, by Cornish and Fisher's expansion.
        1.959964 + (2.372 + (2.823 + (2.556 + 1.59 / sample_size) / sample_size) / sample_size) / sample_size AS t,
        -- A continuity correction that fades as a class's count grows: Wilson's bound is too tight for a count of 1 or 2.
        greatest(p - 0.5 / n / greatest(n * p, 1), 0) AS p_low,
        least(p + 0.5 / n / greatest(n * (1 - p), 1), 1) AS p_high
    FROM bounded
),
wilson AS (
    SELECT
        groups, class, labels, sample_size, p,
        (n * p_low + t * t / 2 - t * sqrt(n * p_low * (1 - p_low) + t * t / 4)) / (n + t * t) AS low,
        (n * p_high + t * t / 2 + t * sqrt(n * p_high * (1 - p_high) + t * t / 4)) / (n + t * t) AS high
    FROM effective
),
answers AS (
    SELECT
        *,
        unknown + uncovered_unknown = 0 AS is_whole,
        is_whole OR (SELECT bool_or(is_used) FROM tallies) AS is_estimated,
        coalesce(p * covered, 0) + uncovered_known + uncovered_predicted AS likeliest,
        -- Out to whole tweets, which matters where few are unlabelled.
        greatest(floor(low * covered), known) + uncovered_known AS fewest,
        least(ceil(high * covered), known + unknown) + uncovered_known + uncovered_unknown AS most
    FROM totals LEFT JOIN wilson USING (groups, class)
)
SELECT
    groups, class AS label, size::BIGINT AS tweets, if(is_whole, size, coalesce(labels, 0))::BIGINT AS labelled, counted,
    -- Rounded, since sums of floats depend on the order of rows.
    if(is_estimated, round(likeliest / size, 9), NULL) AS share,
    if(is_estimated, round(least(fewest, likeliest) / size, 9), NULL) AS low,
    if(is_estimated, round(greatest(most, likeliest) / size, 9), NULL) AS high,
    uncovered_unknown::BIGINT AS uncovered,
    -- The size that leaves a quarter of the variance, which goes as 1 / size - 1 / covered.
    least(ceil(round(4 / (1 / sample_size + 3 / covered) - sample_size, 6)), unknown)::BIGINT AS more_to_halve
FROM answers
ORDER BY list_transform(groups, lambda it: (try_cast(it AS DOUBLE), it)), class
