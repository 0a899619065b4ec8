"""CSV, TSV, xlsx, JSON and Parquet as batches of rows."""
