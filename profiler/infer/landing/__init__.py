"""What kind of table it is, from its clocks, its repeated ids and its markers."""
