"""Waiting for and killing real processes."""

import time
from contextlib import suppress

import psutil


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "the condition was never met"
        time.sleep(0.01)


def descendants(process):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process.pid).children(recursive=True)
    return []


def browser_processes(process, kind=""):
    found = []
    for each in descendants(process):
        with suppress(psutil.NoSuchProcess):
            if "chrom" in each.name() or "headless" in each.name():
                found += [each] * (kind in " ".join(each.cmdline()))
    return found


def kill(processes):
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            each.kill()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
