"""Models' labels, which files share a tweet, and which rows a snapshot learned from or was measured on."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "labels",
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("tweet_id", sa.BigInteger, comment="The tweet"),
        sa.Column("coder", sa.String, comment="Who labelled it; for a model, its name and a hash of its last layer"),
        sa.Column("label", sa.String, comment="positive, neutral or negative"),
        *(
            sa.Column(f"p_{label}", sa.Double, comment=f"The probability of {label}, where a model gave one")
            for label in ("negative", "neutral", "positive")
        ),
        sa.Column("model_labelled", sa.Boolean, comment="Whether a model gave it"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each tweet and coder. A model's label is never the one in force, which is tweets.label",
    )
    op.execute(
        "CREATE VIEW model_labels AS SELECT * EXCLUDE (model_labelled, created_at) FROM labels WHERE model_labelled "
        "QUALIFY row_number() OVER (PARTITION BY corpus, tweet_id ORDER BY created_at DESC, coder) = 1"
    )
    op.create_table(
        "shared_rows",
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("source_id", sa.Integer, comment="A file that holds the tweet"),
        sa.Column("tweet_id", sa.BigInteger, comment="The tweet"),
        sa.Column("created_at", sa.DateTime, comment="The time that this file gives it, in UTC"),
        sa.Column("label", sa.String, comment="The label that this file gives it"),
        comment="One row for each file and tweet, once a second file has held the tweet",
    )
    op.create_table(
        "row_sets",
        sa.Column("rows_hash", sa.String, comment="SHA-256 of the set's text keys and labels, in any order of rows"),
        sa.Column("text_key", sa.BigInteger, comment="A hash of the text; joins to tweets"),
        sa.Column("label", sa.String, comment="The label that it had then"),
        comment="One row for each labelled tweet of each set that a snapshot learned from or was measured on",
    )
    op.create_table(
        "lessons",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("use", sa.String, comment="learned or tuned"),
        sa.Column("rows_hash", sa.String, comment="The tweets; joins to row_sets"),
        sa.Column("sha256", sa.String, comment="Or, where only that is known, their file's hash; joins to sources"),
        comment="One row for each snapshot and set of labelled tweets that shaped it, its parents or its seeds",
    )
    _add("sources", "copies_listed", sa.Boolean, "Whether shared_rows lists its copies; 0.1.0 did not")
    op.execute("UPDATE sources SET copies_listed = rows_skipped = 0")
    _add("evaluations", "rows_hash", sa.String, "The tweets and labels measured on; joins to row_sets")
    _add("evaluations", "tweets_learned_from", sa.BigInteger, "How many of them the lexicon learned from")
    _add("evaluations", "tweets_tuned_on", sa.BigInteger, "How many of them it was tuned on")
    for table in ("evaluations", "coverage_metrics"):
        _add(table, "files", sa.String, "The hashes of the files that the corpus had then, as JSON")


def _add(table: str, name: str, kind: type[sa.types.TypeEngine], comment: str) -> None:  # type: ignore[type-arg]
    op.add_column(table, sa.Column(name, kind, comment=comment))
