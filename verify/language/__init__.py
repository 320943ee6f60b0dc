"""What a claim is written in: its declaration, its comparisons, and the words for its evidence."""
