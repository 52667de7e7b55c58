"""Joins ES modules into one script, since a browser runs no module before the page's own code.

It reads `import {a, b as c} from './x.js';`, `import './x.js';` and `export` before a const, function or class, each at
the start of a line. ESLint refuses the other forms. So users need no build, and no bundle is kept in step.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from graphlib import TopologicalSorter

_IMPORT = re.compile(r"^import (?:\{(?P<names>[^}]*)\} from )?['\"](?P<path>.+)['\"];", re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function\*?) ([\w$]+))", re.MULTILINE)
# Each document parses the script anew, so indentation and comments that have lines of their own stay behind.
_PADDING = re.compile(r"^(?:\s+|//.*|/\*\*(?s:.*?)\*/)+", re.MULTILINE)


def link(entry: str, read: Callable[[str], str]) -> str:
    """An expression that runs each module once, strict and in a scope of its own, and gives the exports of `entry`."""
    sources: dict[str, str] = {}
    imports: dict[str, list[str]] = {}
    unread = [entry]
    while unread:
        path = unread.pop()
        if path not in sources:
            sources[path] = read(path)
            imports[path] = [_target(path, found) for found in _IMPORT.finditer(sources[path])]
            unread += imports[path]
    order = TopologicalSorter(imports).static_order()  # raises CycleError, with the modules' names
    variables = {path: f"module${number}" for number, path in enumerate(order)}
    modules = [f"const {variable} = {_scoped(path, sources[path], variables)};" for path, variable in variables.items()]
    return "\n".join(["(function () {", "'use strict';", *modules, f"return {variables[entry]};", "})()"])


def _target(importer: str, statement: re.Match[str]) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), statement["path"]))


def _scoped(path: str, source: str, variables: Mapping[str, str]) -> str:
    def bind(statement: re.Match[str]) -> str:
        names = (statement["names"] or "").replace(" as ", ": ")
        return f"const {{{names}}} = {variables[_target(path, statement)]};"

    exports = ", ".join(_EXPORT.findall(source))
    body = _PADDING.sub("", _EXPORT.sub("", _IMPORT.sub(bind, source)))
    return f"(function () {{\n{body}\nreturn {{{exports}}};\n}})()"
