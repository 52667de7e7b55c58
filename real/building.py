"""Installs real software into real/build, and runs it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

BUILD = Path(__file__).with_name("build")
BUNDLING = ("--bundle", "--format=esm", "--minify", "--jsx=automatic", "--loader:.ttf=empty", "--loader:.png=empty")


def bundled(source):
    """The folder with the script and styles that each module of `source` makes."""
    build = BUILD / source.name
    shutil.copytree(source, build, dirs_exist_ok=True)
    install = ["npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--prefer-offline"]
    subprocess.run(install, cwd=build, check=True)
    entries = [path.name for path in source.iterdir() if path.suffix in (".js", ".jsx")]
    subprocess.run(["node_modules/.bin/esbuild", *entries, "--outdir=dist", *BUNDLING], cwd=build, check=True)
    return build / "dist"


def interpreter(source):
    """One that has the libraries that `source` requires."""
    venv = BUILD / source.name / "venv"
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/python", "-m", "pip", "install", "-qr", source / "requirements.txt"], check=True)
    return venv / "bin/python"


@contextmanager
def running(command, folder=None):
    """Gives the URL of a server whose command takes a port last."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    environment = {"PATH": os.environ["PATH"]}  # NiceGUI changes its ways if it sees pytest's variables
    with subprocess.Popen([*command, str(address[1])], cwd=folder, env=environment) as server:
        try:
            while not is_listening(address):
                assert server.poll() is None, "the application did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.terminate()


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0
