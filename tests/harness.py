"""The app as a plain script, for Streamlit's AppTest and for `streamlit run` while editing."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "app.py"))["main"]()
