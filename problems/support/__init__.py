"""What the builders share, and what is on no slide: records, input checks and limits."""
