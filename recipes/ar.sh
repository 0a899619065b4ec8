#!/usr/bin/env bash
# Makes the built-in Arabic lexicon. Usage: recipes/ar.sh DATA_FOLDER OUTPUT.csv
# docs/reference/builtin.md says what the folder holds.
set -euo pipefail
here=$(dirname "$0") data=$1/arabic output=$2
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT

# 1. People's labels. The tests are read only to take their texts out.
export LEXDB_DB=$work/sources.duckdb
lexdb ingest "$data"/arsarcasm-v2-test.csv "$data"/marsa-test.parquet --corpus tests --no-labels
lexdb ingest "$data"/arsarcasm-v2-train.csv --corpus arsarcasm
lexdb ingest "$data"/marsa-train.parquet --corpus marsa
lexdb ingest "$data"/senwave-ar.parquet --corpus senwave
lexdb ingest "$data"/afrisenti-arq-train.parquet --corpus afrisenti
corpora=(--corpus everyday)
for corpus in arsarcasm marsa senwave afrisenti; do
    lexdb sql -o "$work/$corpus.parquet" "
        SELECT text, label FROM tweets
        WHERE corpus = '$corpus' AND label IS NOT NULL AND text IS NOT NULL
            AND text_key NOT IN (SELECT text_key FROM tweets WHERE corpus = 'tests')
        ORDER BY tweet_id"
    LEXDB_DB=$work/fit.duckdb lexdb ingest "$work/$corpus.parquet" --corpus "$corpus"
    corpora+=(--corpus "$corpus")
done

# 2. The fit. The word list says which terms are entries; the labels say what each is worth.
export LEXDB_DB=$work/fit.duckdb
# The tweets are mostly of football, politics and the pandemic, and say little of "cold" food or a "quiet" street.
lexdb ingest "$here/ar/everyday.csv" --corpus everyday
lexdb import "$here/ar/words.csv" --name words --set stemmer=headword
# The list has no topics of its own, and the guard would take out every blessing and curse that holds الله.
lexdb build arabic --method fit --seed words "${corpora[@]}" --credit "$(cat "$here/ar/credit.txt")" \
    --set stemmer=headword --set new_terms=false --set keep_topics=true \
    --set seed_penalty=30 --set subjectivity_penalty=7 --set corpus_weights=everyday:6,arsarcasm:2,marsa:1.5 \
    --set negation_scope=2 --set negated_negative=0.15 --set contrast_before=0.4 --set contrast_after=1.2 \
    --set repetition=0.4 --set lower=-0.4 --set upper=1.3
lexdb export arabic -o "$output"
