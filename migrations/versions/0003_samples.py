"""Which tweets were drawn for labelling, and how; and coders' labels beside those of ingested files."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    found = "lang, or else the language found in its text: mis if it is none that lexdb can tell"
    for table in ("corpora", "lexicon_versions"):
        op.execute(f"COMMENT ON COLUMN {table}.lang IS 'Its language''s ISO 639 code'")
    op.add_column("tweets", sa.Column("language", sa.String, comment=found))
    op.create_table(
        "samples",
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("tweet_id", sa.BigInteger, comment="The tweet"),
        sa.Column("draw", sa.Integer, comment="The draw's number in this corpus"),
        sa.Column("purpose", sa.String, comment="estimate or learn"),
        sa.Column("position", sa.BigInteger, comment="Its place in the order of labelling"),
        sa.Column("stratified_by", sa.String, comment="The draw's --by"),
        sa.Column("stratum", sa.String, comment="The tweet's value of that"),
        sa.Column(
            "cell", sa.String, comment="The draw's number, a dot, and a number for the tweets that shared its chance"
        ),
        sa.Column("chance", sa.Double, comment="Its chance in this draw, if no earlier one took it; NULL for learn"),
        sa.Column("met_before", sa.Boolean, comment="Whether it already had a label, or was drawn for learning"),
        sa.Column("random_state", sa.BigInteger, comment="The draw's --random-state"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each draw and drawn tweet",
    )
    op.create_table(
        "sample_frames",
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("tweet_id", sa.BigInteger, comment="The tweet"),
        sa.Column(
            "cells", sa.String, comment="Its cell in each such draw, parted by spaces; they join to samples.cell"
        ),
        comment="One row for each tweet that a draw for estimating could have taken",
    )
    op.add_column("tweets", sa.Column("ingested_label", sa.String, comment="The label that came with its file"))
    # Not an UPDATE: DuckDB cannot alter a table that the same transaction has changed, and a later revision does.
    op.execute("ALTER TABLE tweets ALTER ingested_label TYPE VARCHAR USING label")
    op.create_table(
        "detached_labels",
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("path", sa.String, comment="The file that the tweet came from"),
        sa.Column("id", sa.String, comment="The source's own id for the tweet"),
        sa.Column("text", sa.String, comment="The text that was labelled"),
        sa.Column("text_key", sa.BigInteger, comment="A hash of the text"),
        sa.Column("copy", sa.BigInteger, comment="Which of that file's rows with this id and text it was, from 1"),
        sa.Column("coder", sa.String, comment="Who labelled it; for a model, its name and a hash of its last layer"),
        sa.Column("label", sa.String, comment="positive, neutral or negative"),
        *(
            sa.Column(f"p_{label}", sa.Double, comment=f"The probability of {label}, where a model gave one")
            for label in ("negative", "neutral", "positive")
        ),
        sa.Column("model_labelled", sa.Boolean, comment="Whether a model gave it"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each row of labels whose tweet ingest --replace removed or reworded",
    )
    # However many files hold a tweet, they have one vote: they are copies or corrections of each other.
    op.execute(
        """CREATE VIEW votes AS
        SELECT corpus, tweet_id, coder, label, created_at FROM labels WHERE NOT model_labelled
        UNION ALL
        SELECT tweets.corpus, tweets.tweet_id, 'file:' || parse_filename(path), ingested_label, NULL
        FROM tweets
        LEFT JOIN (
            SELECT corpus, tweet_id, max(source_id) AS giver FROM shared_rows WHERE label IS NOT NULL GROUP BY ALL
        ) AS shared USING (corpus, tweet_id)
        LEFT JOIN sources ON sources.corpus = tweets.corpus AND sources.source_id = coalesce(giver, tweets.source_id)
        WHERE ingested_label IS NOT NULL"""
    )
