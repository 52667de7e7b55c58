"""HTTPS under any host name: a proxy on loopback that leads every tunnel to one local site."""

import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer


def self_signed(folder):
    pem = folder / "self-signed.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    make += " -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    return tls


def _pump(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class _Handler(StreamRequestHandler):
    def handle(self):
        is_tunnel = self.rfile.readline().startswith(b"CONNECT")
        while self.rfile.readline().strip():
            pass
        if not is_tunnel:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p id=out>the proxy answered")
            return
        with socket.create_connection(self.server.target) as site:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=_pump, args=(site, self.connection), daemon=True).start()
            _pump(self.connection, site)


class Tunnel(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.url = site.server_address, f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
