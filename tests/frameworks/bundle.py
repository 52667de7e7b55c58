"""Installs the frameworks from npm and bundles the apps, when their sources have changed."""

import fcntl
import hashlib
import shutil
import subprocess
from pathlib import Path

SOURCES = Path(__file__).with_name("apps")
BUILD = Path(__file__).with_name("build")
ENTRIES = {"react": "main.jsx", "vue": "main.js", "jquery": "main.js"}
ESBUILD_OPTIONS = (
    "--bundle",
    "--splitting",
    "--format=esm",
    "--minify",
    "--jsx=automatic",
    "--outdir=dist",
    "--alias:vue=vue/dist/vue.esm-bundler.js",  # the build that compiles templates
)


def bundled() -> Path:
    """The folder that holds APP/main.js, APP/main.css and the chunks. Several processes may ask at once."""
    BUILD.mkdir(exist_ok=True)
    stamp, digest = BUILD / "stamp", _digest()
    with (BUILD / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != digest:
            stamp.unlink(missing_ok=True)
            _build()
            stamp.write_text(digest)
    return BUILD / "dist"


def _digest() -> str:
    files = [Path(__file__), *sorted(path for path in SOURCES.rglob("*") if path.is_file())]
    return hashlib.sha256(repr([(path.name, path.read_bytes()) for path in files]).encode()).hexdigest()


def _build() -> None:
    if not shutil.which("npm"):
        raise RuntimeError("the framework apps need npm on PATH")
    for folder in ("dist", *ENTRIES):
        shutil.rmtree(BUILD / folder, ignore_errors=True)
    shutil.copytree(SOURCES, BUILD, dirs_exist_ok=True)
    _run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
    _run("node_modules/.bin/esbuild", *(f"{app}/{entry}" for app, entry in ENTRIES.items()), *ESBUILD_OPTIONS)


def _run(*command: str) -> None:
    done = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
