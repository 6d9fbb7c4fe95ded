"""The entry model, the rules about values, and the record of problems and losses."""
