"""A real redis-server on loopback, which tests can kill and start again."""

import shutil
import socket
import subprocess
import time

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry


class RedisServer:
    """A context manager. It keeps nothing across a restart, unless `client.save()` is called or options say so."""

    def __init__(self, directory, *options):
        assert shutil.which("redis-server"), "these tests need redis-server on PATH"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis("127.0.0.1", self.port, retry=Retry(NoBackoff(), 0))
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(directory)]
        self._command += ["--save", "", *options]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + 30
        while True:
            try:
                self.client.ping()
                return
            except redis.AuthenticationError:
                return
            except redis.ConnectionError:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    self.kill()
                    raise AssertionError("redis-server did not start") from None
                time.sleep(0.01)

    def kill(self):
        self.client.close()
        self._process.kill()
        self._process.wait()

    def restart(self):
        self.kill()
        self.start()
