"""Faults planted in the bounds and in the allowances for rounding. Each must turn something red.

`python -m tests.faults [WORD ...]` plants all of them, or those in the functions and files named.
"""
