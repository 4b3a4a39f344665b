"""Tables whose rows change, judged by when those were written."""
