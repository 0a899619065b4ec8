"""Sizes far above real use, past which a reader refuses rather than exhaust the machine."""

MOST_TEXT_BYTES = 2_000_000
MOST_RECORD_BYTES = 256_000_000  # one line, or one JSON document
MOST_JSON_DEPTH = 200
MOST_COLUMNS = 5_000
MOST_WORKBOOK_BYTES = 1_000_000_000  # unzipped
MOST_WORKBOOK_CELLS = 50_000_000

# Excel's own.
SHEET_ROWS = 1 << 20
SHEET_COLUMNS = 1 << 14
CELL_CHARACTERS = 32_767
