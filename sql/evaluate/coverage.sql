-- Three of Fredriksen et al.'s measures of coverage. One row.
-- `matched` has a row for each tweet: its score, its words, those inside matches, and its longest match.
SELECT
    count(*) AS tweets,
    avg((score <> 0)::INTEGER) AS nzs,
    avg((longest_match >= 3)::INTEGER) AS twm,
    sum(matched_words) / nullif(sum(words), 0) AS wil
FROM matched
