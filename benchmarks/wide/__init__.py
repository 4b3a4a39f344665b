"""Speed on inputs and commands beyond the reference workload."""
