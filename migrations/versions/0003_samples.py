"""Which tweets were drawn for labelling, and how."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "samples",
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("tweet_id", sa.BigInteger, comment="The tweet"),
        sa.Column("draw", sa.Integer, comment="The draw's number in this corpus"),
        sa.Column("purpose", sa.String, comment="estimate or learn"),
        sa.Column("position", sa.BigInteger, comment="Its place in the order of labelling"),
        sa.Column("stratified_by", sa.String, comment="The draw's --by"),
        sa.Column("stratum", sa.String, comment="The tweet's value of that"),
        sa.Column("first_tweet_id", sa.BigInteger, comment="The first of the stratum's tweets that had this chance"),
        sa.Column("last_tweet_id", sa.BigInteger, comment="The last of them"),
        sa.Column("chance", sa.Double, comment="Its chance in this draw, if no earlier one took it; NULL for learn"),
        sa.Column("met_before", sa.Boolean, comment="Whether it already had a label, or was drawn for learning"),
        sa.Column("random_state", sa.BigInteger, comment="The draw's --random-state"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each draw and drawn tweet",
    )
