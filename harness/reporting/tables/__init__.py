"""What the tables of a report hold, apart from any format."""
