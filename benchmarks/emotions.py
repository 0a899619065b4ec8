"""F1 of the built-in emotions on its two reporting files. Usage: python benchmarks/emotions.py DATA_FOLDER"""

import tempfile

from common import data_folder, row

import lexdb

FILES = {
    "GoEmotions' test": ("goemotions-test", "ekman"),
    "SemEval-2018 E-c's development file": ("semeval2018-ec-dev", "emotions"),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = lexdb.connect(f"{folder}/lexdb.duckdb")
        row("", "Texts", *db.lexicon("emotions").categories, "Macro F1")
        for title, (name, column) in FILES.items():
            db.ingest(data_folder() / f"emotions/{name}.parquet", name, category_column=column, lang="en")
            figures = db.evaluate(name, "emotions")
            row(title, f"{figures['tweets'][0]:,}", *figures["f1"])


if __name__ == "__main__":
    main()
