#!/usr/bin/env bash
# Makes the built-in English lexicon. Usage: recipes/en.sh DATA_FOLDER [OUTPUT.csv]
# docs/reference/builtin.md says what the folder holds.
set -euo pipefail
data=$1 output=${2:-$(dirname "$0")/../lexdb/builtin/en.csv}
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
export LEXDB_DB=$work/en.duckdb

lexdb ingest "$data"/corpus/en_*.parquet --corpus unlabelled --no-labels

# The training files overlap each other and the tests. The tests are read only to take their tweets out.
lexdb ingest "$data"/semeval/twitter-201?{test,sarcasm}-A.tsv --corpus excluded --no-labels
lexdb ingest "$data"/semeval/twitter-{2013train,2013dev,2015train}-A.tsv --corpus raw2013
lexdb ingest "$data"/semeval/twitter-2016{train,dev,devtest}-A.tsv --corpus raw2016
for year in 2013 2016; do
    lexdb sql -o "$work/$year.parquet" "
        SELECT id, text, label FROM tweets
        WHERE corpus = 'raw$year'
            AND id NOT IN (SELECT id FROM tweets WHERE corpus = 'excluded')
            AND text NOT IN (SELECT text FROM tweets WHERE corpus = 'excluded')
        QUALIFY row_number() OVER (PARTITION BY id ORDER BY tweet_id) = 1
        ORDER BY tweet_id"
    lexdb ingest "$work/$year.parquet" --corpus "semeval$year"
done

# A further prior, from tweets labelled by their emoticons.
lexdb ingest "$data"/corpus/en_sentiment140_100k.parquet --corpus sentiment140 --label-column emoticon
lexdb build emoticons --corpus sentiment140 --method pmi --seed afinn --set min_value=0 --set max_ngram=1 \
    --set min_frequency=3 --set min_occurrences=3 --set smoothing=8 --set forms=false

# The 2016 files call half of all tweets positive, and at full weight they make the fit worse on held-out tweets.
lexdb build english --method fit --seed afinn --seed vader --seed emoticons \
    --corpus unlabelled --corpus semeval2013 --corpus semeval2016 \
    --set corpus_weights=semeval2016:0.3 --set lower=-1.1 --set upper=1.3 \
    --credit "$(cat "$(dirname "$0")/en-credit.txt")"
lexdb export english -o "$output"
