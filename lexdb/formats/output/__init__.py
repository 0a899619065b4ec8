"""Results out, in each format."""
