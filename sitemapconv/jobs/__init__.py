"""What users do with entries. No job imports another."""
