"""Lexica with categories."""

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
