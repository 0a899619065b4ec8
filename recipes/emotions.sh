#!/usr/bin/env bash
# Makes the built-in lexicon of emotions. Usage: recipes/emotions.sh DATA_FOLDER OUTPUT.csv
# docs/reference/builtin.md says what the data folder holds.
set -euo pipefail
here=$(dirname "$0") data=$1/emotions output=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LEXDB_DB=$work/lexdb.duckdb

# 1. The list. A phrase of no weight, such as "gross profit", silences its words.
lexdb import "$here/emotions/words.csv" --name words --lang en
lexdb edit words --category joy --from "$here/emotions/silent.csv"

# 2. People's labels. The reporting files are read only to take their texts out.
unseen="lower(text) NOT IN (
    SELECT lower(text) FROM read_parquet(['$data/goemotions-test.parquet', '$data/semeval2018-ec-dev.parquet'], union_by_name = true))"
lexdb sql -o "$work/goemotions.parquet" "
    SELECT text, ekman FROM read_parquet(['$data/goemotions-train.parquet', '$data/goemotions-dev.parquet']) WHERE $unseen ORDER BY ALL"
lexdb sql -o "$work/semeval.parquet" "SELECT text, emotions FROM '$data/semeval2018-ec-train.parquet' WHERE $unseen ORDER BY ALL"
lexdb ingest "$work/goemotions.parquet" --corpus goemotions --lang en --category-column ekman
lexdb ingest "$work/semeval.parquet" --corpus semeval --lang en --category-column emotions \
    --category-map anticipation=none,love=none,optimism=none,pessimism=none,trust=none

# 3. The fit. The list says which terms are entries, and for which emotions; the labels say what each is worth.
lexdb build feelings --method fit --seed words --corpus goemotions --corpus semeval --credit "$(cat "$here/emotions/credit.txt")" \
    --set new_terms=false --set seed_penalty=6 --set min_value=0.3 --set corpus_weights=semeval:3
lexdb export feelings -o "$output"
