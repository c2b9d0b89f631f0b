"""The Detectors page, and the flags that other pages show."""
