"""Columns that are read out of others: the fields of JSON and structs, and numbers and times in text."""
