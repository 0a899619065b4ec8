"""Lexica with categories, labels with any class names, and the figures of one against the other."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    stated = "Its categories' names in order, whether it has polarity too, and any intercepts and thresholds, as JSON"
    op.add_column("lexicon_versions", sa.Column("categories", sa.String, comment=stated))
    op.create_table(
        "lexicon_categories",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("term", sa.String, comment="The entry; joins to lexicon_entries"),
        sa.Column("category", sa.String, comment="The category's name"),
        sa.Column("weight", sa.Double, comment="What a match adds to the category's count, or to its log-odds"),
        comment="One row for each snapshot, term and category",
    )
    classes = "Its classes, sorted and joined by semicolons; empty if it has none, and NULL if it was not labelled"
    op.add_column("tweets", sa.Column("category_labels", sa.String, comment=classes))
    op.add_column("shared_rows", sa.Column("category_labels", sa.String, comment="The classes that this file gives it"))
    op.create_table(
        "category_evaluations",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("category", sa.String, comment="The category's name; NULL for the mean over them"),
        sa.Column("tweets", sa.BigInteger, comment="Tweets labelled with categories"),
        sa.Column("support", sa.BigInteger, comment="How many of them have this one"),
        sa.Column("precision", sa.Double, comment="Share of its finds that are right"),
        sa.Column("recall", sa.Double, comment="Share of those that have it in which it is found"),
        sa.Column("f1", sa.Double, comment="Their harmonic mean"),
        sa.Column("rows_hash", sa.String, comment="The tweets and labels measured on; joins to row_sets"),
        sa.Column("tweets_learned_from", sa.BigInteger, comment="How many of them the lexicon learned from"),
        sa.Column("tweets_tuned_on", sa.BigInteger, comment="How many of them it was tuned on"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        sa.Column("files", sa.String, comment="The hashes of the files that the corpus had then, as JSON"),
        comment="One row for each snapshot, labelled corpus and category",
    )
