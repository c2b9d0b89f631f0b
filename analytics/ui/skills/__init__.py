"""The Skills and Reliability pages."""
