"""Graphs and models: validated input, held as arrays and made exact on demand."""
