"""The simulation lab: plant clusters, and measure how well each algorithm finds them."""
