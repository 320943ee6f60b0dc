"""What a model's symmetries make small: its states by orbits, and a complete graph by counts."""
