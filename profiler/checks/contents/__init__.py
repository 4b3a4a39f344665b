"""Faults that totals hide: in segments, text, the mix of values, clocks and the rows themselves."""
