"""Proving a typed statement for all parameters, graph by graph, and finding best constants."""
