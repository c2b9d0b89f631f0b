"""The Log and Variables pages."""
