"""What must add up, how children follow their parents, and the rules that users state."""
