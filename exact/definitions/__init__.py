"""Laws and chains as they are defined, in any arithmetic. Nothing here assumes a claim."""
