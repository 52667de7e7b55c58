"""Stores a large variable once, as a blob, however many branches inherit it."""

import json
from collections import OrderedDict
from copy import copy
from typing import Any

from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.trail import Blob, BlobCache
from serrano_scrapy.state.vault import OpenVault

LARGE = 1000  # characters of JSON
KEPT_VALUES = 16


class VariableWriter:
    """For the children of one branch. It adds to `blobs`."""

    def __init__(self, parent: Branch, blobs: dict[str, Blob], vault: OpenVault) -> None:
        self._blobs, self._vault = blobs, vault
        # By the value's id, since to look at all of it for each child is the cost to avoid. None: it is small.
        self._keys: dict[int, str | None] = {id(parent.task.variables[name]): key for name, key in parent.blobs.items()}

    def keys_for(self, child: Branch) -> dict[str, str]:
        return {name: key for name, value in child.task.variables.items() if (key := self._key(value))}

    def _key(self, value: object) -> str | None:
        if not isinstance(value, list | dict) and not (isinstance(value, str) and len(value) > LARGE):
            return None
        if id(value) not in self._keys:
            data = json.dumps(value).encode()
            self._keys[id(value)] = key = self._vault.name(data) if len(data) > LARGE else None
            if key:
                self._blobs[key] = Blob(data)
        return self._keys[id(value)]


class VariableReader:
    def __init__(self, blobs: BlobCache) -> None:
        self._blobs = blobs
        self._recent: OrderedDict[str, tuple[Any, bool]] = OrderedDict()  # values, and whether they are nested

    async def fill(self, branch: Branch) -> None:
        """Raises PageError if the job has lost one."""
        variables = branch.task.variables
        for name, key in branch.blobs.items():
            if variables[name] is None:  # an heir has its parent's
                value, is_nested = await self._read(key)
                # A pipeline may change any part of an item, and no other branch must see that.
                needs_own_parts = is_nested and not name.startswith("_")
                variables[name] = json.loads(await self._blobs.get(key)) if needs_own_parts else copy(value)

    async def _read(self, key: str) -> tuple[Any, bool]:
        if key not in self._recent:
            value = json.loads(await self._blobs.get(key))
            parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
            self._recent[key] = value, any(isinstance(part, list | dict) for part in parts)
            if len(self._recent) > KEPT_VALUES:
                self._recent.popitem(last=False)
        self._recent.move_to_end(key)
        return self._recent[key]
