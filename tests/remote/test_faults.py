"""Whatever a server does, the tool gives the right values or one line of error, and keeps its credentials."""
import dataclasses
import os
import re
import ssl
import subprocess
import sys

import h5py
import numpy as np

from support import ROOT, RemoteCase, Response, slab5

VALUES = np.random.default_rng(1).integers(0, 1 << 30, (64, 8192), "<i4")
KEYS = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "SECRET-key", "AWS_SESSION_TOKEN": "SECRET-token"}


class FileCase(RemoteCase):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "a.h5"
        with h5py.File(self.path, "w") as file:
            file.create_dataset("values", data=VALUES, chunks=(4, 1024), compression=1)

    def dump(self, url):
        return "dump", "-d", "/values", "-b", "LE", "-o", self.directory / "values.raw", url

    def reads_right(self, url, **variables):
        self.succeeds(*self.dump(url), **variables)
        self.assertTrue((self.directory / "values.raw").read_bytes() == VALUES.tobytes())

    def read_fails(self, cause, fault, **variables):
        server = self.serve(fault)
        self.fails(cause, *self.dump(server.url + "/a.h5"), **variables)
        return server


class FaultTest(FileCase):
    def test_transient_faults_are_retried(self):
        for fault in [Response(500), Response(503), Response(429, {"Retry-After": "1"}), Response(0, breaks_after=-1)]:
            with self.subTest(fault):
                server = self.serve(lambda request, _: fault if request.number in (0, 2, 3, 5) else None)
                self.reads_right(server.url + "/a.h5")
                self.assertGreater(len(server.requests), 6)

    def test_a_short_body_is_resumed(self):
        server = self.serve(lambda _, right: dataclasses.replace(right, breaks_after=50_000))
        self.reads_right(server.url + "/a.h5")

    def test_a_shorter_range_is_completed(self):
        def shorten(_, right):
            first, size = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", right.headers["Content-Range"]).groups()
            right.body = right.body[:30_000]
            right.headers["Content-Range"] = f"bytes {first}-{int(first) + len(right.body) - 1}/{size}"
        self.reads_right(self.serve(shorten).url + "/a.h5")

    def test_lasting_faults_end_at_the_deadline(self):
        self.read_fails("(HTTP 503); gave up after", lambda *_: Response(503), SLAB5_DEADLINE="1")
        self.read_fails("ends too early; gave up", lambda _, right: dataclasses.replace(right, breaks_after=0),
                        SLAB5_DEADLINE="1")
        server = self.read_fails("gave up after 1 attempt", lambda *_: Response(429, {"Retry-After": "3600"}))
        self.assertEqual(len(server.requests), 1)

    def test_refusals_are_not_retried(self):
        self.assertEqual(len(self.read_fails("denies access (HTTP 403)", lambda *_: Response(403)).requests), 1)
        self.read_fails("no such file (HTTP 404)", lambda *_: Response(404))
        self.read_fails("denies access", lambda request, _: Response(403) if request.number else None)

    def test_a_server_that_ignores_ranges(self):
        def send_all(_, right):
            return Response(200, {"ETag": right.headers["ETag"]}, self.path.read_bytes())
        server = self.serve(send_all)
        self.reads_right(server.url + "/a.h5")
        self.assertEqual(len(server.requests), 1)
        later = self.serve(lambda request, right: send_all(request, right) if request.number else None)
        self.reads_right(later.url + "/a.h5")
        self.read_fails("too large to download", lambda *_: Response(200, {"Content-Length": str(1 << 40)}, b"x" * 99))

    def test_a_wrong_range_is_not_taken(self):
        def shift(request, right):
            if request.number:
                right.headers["Content-Range"] = f"bytes 0-{len(right.body) - 1}/{self.path.stat().st_size}"
        self.read_fails("another range", shift)

    def test_a_file_that_changes_is_an_error(self):
        def touch(request, _):
            if request.number == 0:
                os.utime(self.path, ns=(0, self.path.stat().st_mtime_ns + 10**9))
        self.read_fails("has changed", touch)

        for header, form in ("ETag", '"{}"'), ("ETag", 'W/"{}"'), ("Last-Modified", "day {}"):
            def ignore_conditions(request, _):
                request.headers.pop("if-match", None)
                right = server.answer(request)
                right.headers = {"Content-Range": right.headers["Content-Range"],
                                 header: form.format(min(request.number, 1))}
                return right
            with self.subTest(form):
                server = self.serve(ignore_conditions)
                self.fails("has changed", *self.dump(server.url + "/a.h5"))
        self.read_fails("has changed", lambda request, _: Response(404) if request.number else None)

    def test_a_file_without_a_version_comes_in_one_response(self):
        for headers in {}, {"Last-Modified": "now", "Date": "now"}:
            def hide_version(request, right):
                del right.headers["ETag"]
                right.headers.update(headers)
                if request.number == 0:
                    right.body = bytes(len(right.body))
            server = self.serve(hide_version)
            self.reads_right(server.url + "/a.h5")
            self.assertEqual(["range" in request.headers for request in server.requests], [True, False])

    def test_a_large_file_without_a_version_needs_a_promise(self):
        def hide_version(_, right):
            del right.headers["ETag"]
        os.truncate(self.path, 2 << 30)
        server = self.read_fails("would not show a change", hide_version)
        self.reads_right(server.url + "/a.h5", SLAB5_IMMUTABLE="1")

    def test_raw_storage_that_changes_between_reads_is_an_error(self):
        with h5py.File(self.directory / "raw.h5", "w") as file:
            for name, raw in ("a", "x.raw"), ("b", "y.raw"), ("c", "x.raw"):
                file.create_dataset(name, (4,), "u1", external=[(raw, 0, 4)])
                (self.directory / raw).write_bytes(b"abcd")

        def touch(request, _):
            if request.path.endswith("y.raw"):
                os.utime(self.directory / "x.raw", ns=(0, 10**9))
        self.fails("has changed", "dump", "--raw-dir", self.directory, self.serve(touch).url + "/raw.h5")

        def rewrite_unseen(request, right):
            right.headers.pop("ETag", None)
            if request.path.endswith("y.raw"):
                (self.directory / "x.raw").write_bytes(b"efgh")
        self.fails("has changed", "dump", "--raw-dir", self.directory, self.serve(rewrite_unseen).url + "/raw.h5")

    def test_what_is_no_hdf5_file(self):
        (self.directory / "empty").touch()
        url = self.serve().url
        self.fails("HDF5", "ls", url + "/empty")
        self.fails("s3://BUCKET/KEY", "ls", "s3://bucket")


class CredentialTest(FileCase):
    def test_a_bearer_token_stays_with_its_host(self):
        other = self.serve()
        moves = {"/a": "/b", "/b": other.url + "/a.h5?s=1"}
        first = self.serve(lambda request, _: Response(302, {"Location": moves[request.path]}))
        self.reads_right(first.url + "/a", SLAB5_BEARER_TOKEN="SECRET", SLAB5_BEARER_ORIGIN=first.url)
        self.assertEqual([request.headers["authorization"] for request in first.requests], ["Bearer SECRET"] * 2)
        self.assertFalse(any("authorization" in request.headers for request in other.requests))

    def test_a_bearer_token_goes_only_to_the_origin_that_is_named(self):
        own, other = self.serve(), self.serve()
        self.fails("needs SLAB5_BEARER_ORIGIN", "ls", other.url + "/a.h5", SLAB5_BEARER_TOKEN="SECRET")
        self.succeeds("diff", other.url + "/a.h5", own.url + "/a.h5", SLAB5_BEARER_TOKEN="SECRET",
                      SLAB5_BEARER_ORIGIN=own.url)
        self.assertEqual({request.headers.get("authorization") for request in own.requests}, {"Bearer SECRET"})
        self.assertEqual({request.headers.get("authorization") for request in other.requests}, {None})

    def test_keys_and_passwords_do_not_follow_a_redirect(self):
        other = self.serve()
        first = self.serve(lambda *_: Response(307, {"Location": other.url + "/a.h5"}))
        self.reads_right("s3://bucket/a.h5", AWS_ENDPOINT_URL=first.url, **KEYS)
        self.reads_right(first.url.replace("//", "//user:SECRET@") + "/a.h5")
        self.assertEqual(first.requests[0].headers["x-amz-security-token"], "SECRET-token")
        self.assertEqual([request.headers["authorization"][:5] for request in first.requests], ["AWS4-", "Basic"])
        self.assertEqual({name for request in other.requests for name in request.headers},
                         {"host", "range", "user-agent", "accept", "accept-encoding", "if-match"})

    def test_keys_from_the_environment_go_only_to_the_endpoint(self):
        server = self.serve()
        self.reads_right(server.url + "/a.h5", AWS_ENDPOINT_URL=self.serve().url, **KEYS)
        self.assertFalse(any("authorization" in request.headers for request in server.requests))

    def test_an_expired_redirect_is_asked_for_again(self):
        other = self.serve(lambda request, _: Response(403) if request.number and request.query == "0" else None)
        first = self.serve(lambda request, _: Response(302, {"Location": f"{other.url}/a.h5?{request.number}"}))
        self.reads_right(first.url + "/a.h5")

    def test_bad_redirects(self):
        self.read_fails("redirects too often", lambda *_: Response(302, {"Location": "/a.h5"}))
        self.read_fails("other than an HTTP URL", lambda *_: Response(302, {"Location": self.path.as_uri()}))

    def test_the_server_corrects_the_region(self):
        def insist(request, _):
            if "/eu-north-1/s3/" not in request.headers["authorization"]:
                return Response(400, {"x-amz-bucket-region": "eu-north-1"})
        server = self.serve(insist, self.directory.parent)
        self.reads_right(f"s3://{self.directory.name}/a.h5", AWS_ENDPOINT_URL=server.url, **KEYS)

    def test_no_output_has_a_credential(self):
        refusing = self.serve(lambda request, _: Response(403, body=f"<Code>{request.headers} SECRET</Code>".encode()))
        self.fails("denies access", "ls", "s3://bucket/a.h5", AWS_ENDPOINT_URL=refusing.url, **KEYS)
        self.fails("line break", "ls", refusing.url + "/a.h5", SLAB5_BEARER_TOKEN="SECRET\r\nX: y",
                   SLAB5_BEARER_ORIGIN=refusing.url)
        for server in refusing, self.serve():
            url = server.url.replace("//", "//user:SECRET@") + "/a.h5?signature=SECRET"
            for command in (["ls", url, "/none"], ["ls", url, self.path], ["dump", "-H", url], ["check", url],
                            ["check", "--json", url],
                            ["inspect", url, 1], ["index", url], ["diff", "-v", url, ROOT / "testdata/tool/values.h5"],
                            ["mutate", url, self.directory / "mutant.h5"], ["rm", url, "/values"], ["recover", url]):
                done = slab5(*command)
                self.assertNotIn("SECRET", done.stdout + done.stderr, command)

    def test_tls_is_verified(self):
        def serve_as(name):
            pem = self.directory / "certificate.pem"
            subprocess.run([f"{sys.prefix}/bin/openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                            "/CN=test", "-addext", f"subjectAltName={name}", "-out", pem,
                            "-keyout", self.directory / "key.pem"], check=True, capture_output=True)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pem, self.directory / "key.pem")
            return self.serve(tls=tls), {"SSL_CERT_FILE": str(pem)}

        server, trust = serve_as("DNS:other.invalid")
        self.fails("certificate cannot be verified", "ls", server.url + "/a.h5", **trust)
        server, trust = serve_as("IP:127.0.0.1")
        self.fails("certificate cannot be verified", "ls", server.url + "/a.h5")
        self.assertEqual(server.requests, [])
        self.reads_right(server.url + "/a.h5", **trust)
        plain = self.serve()
        server.fault = lambda *_: Response(302, {"Location": plain.url + "/a.h5"})
        self.fails("from HTTPS to HTTP", "ls", server.url + "/a.h5", **trust)
        self.assertEqual(plain.requests, [])
