#!/usr/bin/env bash
# Makes an Arabic lexicon as ar@1 was made. Usage: recipes/ar.sh DATA_FOLDER OUTPUT.csv
# ar@1 itself was fitted by release 0.1.0.
# docs/reference/builtin.md says what the folder holds.
set -euo pipefail
here=$(dirname "$0")
data=$1 output=$2
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
export LEXDB_DB=$work/ar.duckdb

lexdb ingest "$data"/corpus/ar_*.parquet --corpus unlabelled --no-labels
lexdb ingest "$data"/arabic/arsarcasm-v2-train.csv --corpus arsarcasm

# Arabic has no AFINN here, so a short model-written list stands in its place.
lexdb import "$here/ar/words.csv" --name words --credit "A model-written list of Arabic sentiment words, part of lexdb"

# A further prior, from tweets labelled by their emoji.
lexdb ingest "$data"/corpus/ar_emoji_labelled.parquet --corpus emoji --label-column emoji
lexdb build emoji --corpus emoji --method pmi --seed words --set min_value=0 --set max_ngram=1 \
    --set min_frequency=3 --set min_occurrences=3 --set smoothing=8

# The band is narrower than a fit would make it: in cross-validation that finds more of the polar tweets.
lexdb build arabic --method fit --seed words --seed emoji --corpus unlabelled --corpus arsarcasm \
    --set balance=1 --set lower=-0.5 --set upper=0.5 --credit "$(cat "$here/ar/credit.txt")"
lexdb export arabic -o "$output"
