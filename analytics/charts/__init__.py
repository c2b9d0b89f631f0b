"""Results -> Plotly figures, in one theme shared by the pages and the report."""
