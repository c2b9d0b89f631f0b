"""Tables, figures and the stand-alone HTML report."""
