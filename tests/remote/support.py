"""A server on loopback that misbehaves as it is told, and a way to run the tool on it.

The tests need h5py, zarr, xarray, fsspec, aiohttp, dask, distributed, minio and openssl, all in the prefix of the
Python that runs them. SLAB5_BUILD names the build directory.
"""
import dataclasses
import os
import pathlib
import re
import ssl
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("SLAB5_BUILD", ROOT / "build")).resolve()
# None of the caller's keys or proxies, and an endpoint at which nothing but a test's own server can be.
ENVIRONMENT = {"PATH": os.environ["PATH"], "AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": "invalid://"}


@dataclasses.dataclass
class Response:
    status: int
    headers: dict[str, str] = dataclasses.field(default_factory=dict)
    body: bytes = b""
    # The connection breaks after this many bytes of the body, or if it is negative before the headers.
    breaks_after: int | None = None


@dataclasses.dataclass
class Request:
    number: int
    path: str
    query: str
    headers: dict[str, str]


Fault = Callable[[Request, Response], Response | None]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Server"

    def handle(self) -> None:
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        with self.server.lock:
            headers = {name.lower(): value for name, value in self.headers.items()}
            request = Request(len(self.server.requests), unquote(path), query, headers)
            self.server.requests.append(request)
        right = self.server.answer(request)
        response = self.server.fault(request, right) or right
        self.close_connection = response.breaks_after is not None
        if (response.breaks_after or 0) < 0:
            return
        self.send_response_only(response.status)
        for name, value in {"Content-Length": str(len(response.body)), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body[:response.breaks_after])


class Server(ThreadingHTTPServer):
    """Serves a directory. `fault` sees each request with the right response, and may return another."""
    request_queue_size = 256

    def __init__(self, directory: pathlib.Path, fault: Fault, tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.directory = directory
        self.fault = fault
        self.lock = threading.Lock()
        self.requests: list[Request] = []
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, request: Request) -> Response:
        path = self.directory / request.path.lstrip("/")
        if not path.is_file():
            return Response(404)
        status = path.stat()
        headers = {"ETag": f'"{status.st_mtime_ns}"'}
        if request.headers.get("if-match", headers["ETag"]) != headers["ETag"]:
            return Response(412)
        match = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("range", ""))
        if not match:
            return Response(200, headers, path.read_bytes())
        first, last = int(match[1]), min(int(match[2]), status.st_size - 1)
        if first > last:
            return Response(416, {"Content-Range": f"bytes */{status.st_size}"})
        with path.open("rb") as file:
            body = os.pread(file.fileno(), last + 1 - first, first)
        return Response(206, {**headers, "Content-Range": f"bytes {first}-{last}/{status.st_size}"}, body)


def slab5(*arguments: object, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BUILD / "tools/slab5", *map(str, arguments)], capture_output=True, text=True,
                          errors="replace", env={**ENVIRONMENT, **variables}, timeout=600)


class RemoteCase(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, fault: Fault = lambda request, response: None, directory: pathlib.Path | None = None,
              tls: ssl.SSLContext | None = None) -> Server:
        server = Server(directory or self.directory, fault, tls)
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def succeeds(self, *arguments: object, **variables: str) -> str:
        done = slab5(*arguments, **variables)
        self.assertEqual(done.returncode, 0, done.stderr or done.stdout)
        return done.stdout

    def fails(self, cause: str, *arguments: object, **variables: str) -> str:
        """With one line that has the cause, and no "SECRET" anywhere."""
        done = slab5(*arguments, **variables)
        self.assertIn(done.returncode, (1, 2), done.stderr)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertNotIn("SECRET", done.stderr + done.stdout)
        return done.stdout
