#!/usr/bin/env bash
# Makes the built-in lexicon of es, fr, de, it or pt. Usage: recipes/language.sh CODE DATA_FOLDER OUTPUT.csv
# docs/reference/builtin.md says what the data folder holds.
set -euo pipefail
here=$(dirname "$0") code=$1 data=$2 output=$3
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
export LEXDB_DB=$work/fit.duckdb

# 1. The word list has a row for each headword, with all its forms. Emoji mean much the same everywhere.
lexdb sql -o "$work/words.csv" --verbatim "
    SELECT unnest(string_split(forms, '|')) AS term, value FROM '$here/$code/words.csv'
    UNION ALL BY NAME
    SELECT term, value FROM '$here/en/words.csv' WHERE NOT regexp_matches(term, '[a-z]{2}|^[a-z0-9 ]+$')
    AND term NOT IN (SELECT unnest(string_split(forms, '|')) FROM '$here/$code/words.csv')"
lexdb import "$work/words.csv" --name words --lang "$code"

# 2. People's labels. The national sets overlap UMSAB, whose test is read only to take its texts out.
lexdb sql -o "$work/people.parquet" "
    SELECT split_part(parse_filename(filename), '-', 1) AS corpus, text, label
    FROM read_parquet('$data/languages/*-$code[-.]*parquet', filename = true)
    WHERE label IS NOT NULL AND filename NOT LIKE '%-test.parquet'
        AND text NOT IN (SELECT text FROM '$data/languages/umsab-$code-test.parquet')
    QUALIFY row_number() OVER (PARTITION BY text ORDER BY corpus <> 'umsab', filename, label) = 1
    ORDER BY md5(text)"
corpora=()
for corpus in $(lexdb sql --format csv "SELECT DISTINCT corpus FROM '$work/people.parquet' ORDER BY 1" | tail -n +2); do
    lexdb sql -o "$work/$corpus.parquet" "SELECT text, label FROM '$work/people.parquet' WHERE corpus = '$corpus'"
    lexdb ingest "$work/$corpus.parquet" --corpus "$corpus" --lang "$code"
    corpora+=(--corpus "$corpus")
done
lexdb ingest "$here/$code/sentences.csv" --corpus sentences --lang "$code"

# 3. The fit. The word list says which terms are entries; the labels say what each is worth.
mapfile -t settings < <(sed -n 's/^[^#]/--set=&/p' "$here/$code/settings.txt")
lexdb build fitted --method fit --seed words "${corpora[@]}" --corpus sentences --lang "$code" \
    --set new_terms=false "${settings[@]}" --credit "$(cat "$here/$code/credit.txt")"
lexdb export fitted -o "$output"
