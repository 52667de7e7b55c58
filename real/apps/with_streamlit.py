import streamlit
from library import GENRES, titles

if genre := streamlit.radio("Genre", GENRES, index=None):
    streamlit.markdown("\n".join(f"- {title}" for title in titles(genre)))
