-- Stores one coder's labels in place of their earlier ones. One row for each that is new or changed.
-- They are dated after all others even within a second, since the last label breaks a tie.
MERGE INTO labels
USING (
    SELECT
        $corpus AS corpus, tweet_id, $coder AS coder, label, p_negative, p_neutral, p_positive, $model_labelled AS model_labelled,
        greatest($now, (SELECT max(created_at) + INTERVAL 1 MICROSECOND FROM labels WHERE corpus = $corpus)) AS created_at
    FROM given
) AS newer USING (corpus, tweet_id, coder)
WHEN NOT MATCHED THEN INSERT BY NAME
WHEN MATCHED AND (labels.label, labels.p_negative, labels.p_neutral, labels.p_positive)
    IS DISTINCT FROM (newer.label, newer.p_negative, newer.p_neutral, newer.p_positive) THEN UPDATE BY NAME
