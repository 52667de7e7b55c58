"""Installs the real software into real/build, and lends the tests' fixtures."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import project, site  # noqa: F401

HERE = Path(__file__).parent
BUILD = HERE / "build"
BUNDLING = ("--bundle", "--format=esm", "--minify", "--jsx=automatic", "--loader:.ttf=empty", "--loader:.png=empty")


@pytest.fixture(scope="session")
def bundles():
    """The folder with each widget's script and styles."""
    shutil.copytree(HERE / "widgets", BUILD, dirs_exist_ok=True)
    install = ["npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--prefer-offline"]
    subprocess.run(install, cwd=BUILD, check=True)
    entries = [path.name for path in (HERE / "widgets").iterdir() if path.suffix in (".js", ".jsx")]
    subprocess.run(["node_modules/.bin/esbuild", *entries, "--outdir=dist", *BUNDLING], cwd=BUILD, check=True)
    return BUILD / "dist"


@pytest.fixture(scope="session")
def python():
    """An interpreter that has the applications' libraries."""
    program = BUILD / "venv/bin/python"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", BUILD / "venv"], check=True)
    subprocess.run([program, "-m", "pip", "install", "-qr", HERE / "apps/requirements.txt"], check=True)
    return program
