"""The figures of skills and their reliability."""
