"""What a record's problem states, read from the problem itself."""
