-- The table that note_places fills.
CREATE OR REPLACE TEMP TABLE places (is_after BOOLEAN, tweet_id BIGINT, path TEXT, id TEXT, text_key BIGINT, copy BIGINT)
