"""What happens to entries between reading and writing."""
