import sys

import gradio
from library import GENRES, titles

# The default theme fetches its fonts from the internet.
with gradio.Blocks(analytics_enabled=False) as app:
    radio = gradio.Radio(GENRES)
    radio.change(lambda genre: "\n".join(f"- {title}" for title in titles(genre)), radio, gradio.Markdown())
app.launch(server_port=int(sys.argv[1]), theme=gradio.themes.Base(font=["serif"], font_mono=["monospace"]))
