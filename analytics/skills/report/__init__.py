"""Skills and their reliability as tables and as sections of the report."""
