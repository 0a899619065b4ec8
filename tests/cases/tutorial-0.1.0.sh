lexdb ingest examples/tweets.csv --corpus tweets
lexdb explain "Three hours on the tarmac, and the crew were not very helpful"
lexdb sql "SELECT id, label, text FROM tweets WHERE created_at < '2026-03-20'" -o early.parquet
lexdb sql "SELECT id, label, text FROM tweets WHERE created_at >= '2026-03-20'" -o late.parquet
lexdb ingest early.parquet --corpus early
lexdb ingest late.parquet --corpus late
lexdb build brand --corpus early
lexdb evaluate --corpus late --lexicon en --lexicon brand --format table
lexdb ingest examples/tweets.csv --corpus raw --no-labels
lexdb build guessed --corpus raw
lexdb coverage guessed --corpus raw --unknown -o unknown.csv
lexdb edit guessed --from unknown.csv --term "on hold=-1.5" --term tarmac=-1.5 --note "Airline words"
lexdb evaluate --corpus late --lexicon brand --errors
lexdb explain "Is the emergency exit row extra?" --lexicon brand
lexdb show brand emergency --corpus tweets
lexdb edit brand --term "emergency exit=0" --term overbooked=-2 --note "An emergency exit is no emergency"
lexdb diff brand@1 brand@2 --corpus tweets
lexdb report brand --corpus tweets --by airline --compare Bluefinch --compare Tarnwing -o report.html
lexdb sql "SELECT extra ->> 'airline' AS airline, avg(sentiment(text, 'brand')) AS mean FROM tweets WHERE corpus = 'tweets' GROUP BY 1"
lexdb score examples/tweets.csv --lexicon brand -o scored.csv
lexdb export brand -o brand.csv
lexdb show brand
