-- Records the cell that each tweet of `population` was in. One row for each tweet.
INSERT INTO sample_frames BY NAME
SELECT $corpus AS corpus, tweet_id, concat_ws(' ', earlier_cells, cell) AS cells FROM population ORDER BY tweet_id
