"""MinIO judges the signatures, of the tool and of h5py on the C API."""
import hashlib
import hmac
import json
import pathlib
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from contextlib import suppress

import h5py
import numpy as np

from support import BUILD, ENVIRONMENT, RemoteCase

USER, PASSWORD = "dummy", "SECRET/with+signs"
KEYS = {"AWS_ACCESS_KEY_ID": USER, "AWS_SECRET_ACCESS_KEY": PASSWORD}
NAMES = ["plain.h5", "a dir/x=1+2,é&(3)%41?#*~.h5"]
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class MinioTest(RemoteCase):
    @classmethod
    def setUpClass(cls):
        directory = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        with socket.create_server(("127.0.0.1", 0)) as free:
            cls.host = f"127.0.0.1:{free.getsockname()[1]}"
        cls.url = "http://" + cls.host
        variables = {"MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD, "MINIO_UPDATE": "off",
                     "MINIO_CALLHOME_ENABLE": "off",
                     "MINIO_BROWSER": "off", "HOME": str(directory)}
        server = cls.enterClassContext(subprocess.Popen(
            [f"{sys.prefix}/bin/minio", "server", "--quiet", "--address", cls.host, directory / "data"],
            env={**ENVIRONMENT, **variables}, stdout=subprocess.DEVNULL))
        cls.addClassCleanup(server.kill)
        while server.poll() is None:
            with suppress(urllib.error.URLError, ConnectionError):
                cls.send("GET", "/")
                break
            time.sleep(0.1)

        cls.path = directory / "sample.h5"
        with h5py.File(cls.path, "w") as file:
            file.create_dataset("values", data=np.arange(500_000), chunks=(10_000,))
            file["link"] = h5py.ExternalLink(NAMES[1], "/values")
        for bucket in "private", "public":
            cls.send("PUT", f"/{bucket}")
            for name in NAMES:
                cls.send("PUT", f"/{bucket}/{urllib.parse.quote(name)}", cls.path.read_bytes())
        rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::public/*"}
        cls.send("PUT", "/public", json.dumps({"Version": "2012-10-17", "Statement": [rule]}).encode(), "policy=")
        answer = cls.send("POST", "/", b"Action=AssumeRole&Version=2011-06-15", service="sts")
        cls.temporary = [re.search(f"<{name}>(.*?)<", answer)[1]
                         for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")]

    @classmethod
    def send(cls, method, path, body=b"", query="", service="s3"):
        """With Signature V4."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        digest = hashlib.sha256(body).hexdigest()
        headers = {"host": cls.host, "x-amz-content-sha256": digest, "x-amz-date": now}
        names = ";".join(headers)
        canonical = "\n".join([method, path, query, *(f"{name}:{value}" for name, value in headers.items()), "", names,
                               digest])
        scope = f"{now[:8]}/us-east-1/{service}/aws4_request"
        key = b"AWS4" + PASSWORD.encode()
        text = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
        for part in *scope.split("/"), text:
            key = hmac.digest(key, part.encode(), "sha256")
        headers["authorization"] = (f"AWS4-HMAC-SHA256 Credential={USER}/{scope}, SignedHeaders={names}, "
                                    f"Signature={key.hex()}")
        with HTTP.open(urllib.request.Request(f"{cls.url}{path}?{query}", body, headers, method=method)) as response:
            return response.read().decode()

    def is_the_sample(self, url, **variables):
        self.succeeds("diff", url, self.path, "/values", AWS_ENDPOINT_URL=self.url, **variables)

    def test_signed_requests(self):
        for name in NAMES:
            self.is_the_sample(f"s3://private/{name}", **KEYS)
            self.is_the_sample(f"{self.url}/private/{urllib.parse.quote(name, safe='/=+,()')}", **KEYS)
        self.assertIn("499999", self.succeeds("dump", "-d", "/link", "-s", "499999", "s3://private/plain.h5",
                                              AWS_ENDPOINT_URL=self.url, **KEYS))

    def test_a_session_token(self):
        keys = dict(zip([*KEYS, "AWS_SESSION_TOKEN"], self.temporary))
        self.is_the_sample("s3://private/plain.h5", **keys)
        del keys["AWS_SESSION_TOKEN"]
        self.fails("denies access", "ls", "s3://private/plain.h5", AWS_ENDPOINT_URL=self.url, **keys)

    def test_anonymous_access(self):
        self.is_the_sample("s3://public/plain.h5")
        self.is_the_sample("s3://public/plain.h5", AWS_NO_SIGN_REQUEST="YES", **{**KEYS, "AWS_ACCESS_KEY_ID": "wrong"})
        self.fails("(HTTP 403, AccessDenied)", "ls", "s3://private/plain.h5", AWS_ENDPOINT_URL=self.url)

    def test_signing_with_the_newer_libcurl_of_this_prefix(self):
        library = pathlib.Path(sys.prefix, "lib", "libcurl.so.4")
        if not library.exists():
            self.skipTest("the prefix has no libcurl")
        self.assertIn("values", self.succeeds("ls", "s3://private/plain.h5", AWS_ENDPOINT_URL=self.url,
                                              LD_PRELOAD=str(library), **KEYS))

    def test_refusals(self):
        wrong = {**KEYS, "AWS_SECRET_ACCESS_KEY": "SECRET-but-wrong"}
        self.fails("SignatureDoesNotMatch", "ls", "s3://private/plain.h5", AWS_ENDPOINT_URL=self.url, **wrong)
        self.fails("(HTTP 404, NoSuchKey)", "ls", "s3://private/none.h5", AWS_ENDPOINT_URL=self.url, **KEYS)

    def test_h5py_with_ros3(self):
        key_id, secret, token = (text.encode() for text in self.temporary)
        program = f"""
import os, h5py
assert "{BUILD}/capi/libhdf5" in open("/proc/self/maps").read()
keys = dict(driver="ros3", aws_region=b"us-east-1", secret_id={key_id}, secret_key={secret}, session_token={token})
for url in "s3://private/plain.h5", "{self.url}/private/plain.h5":
    with h5py.File(url, **keys) as file:
        print(file.driver, file["values"][...].sum(), file["link"][-1])
file = h5py.File("s3://public/plain.h5", driver="ros3")
if os.fork() == 0:
    os._exit(int(file["values"][400_007]) % 100)
print(os.waitstatus_to_exitcode(os.wait()[1]), file["values"][300_000])
"""
        printed = self.succeeds("run", "--", sys.executable, "-c", program, AWS_ENDPOINT_URL=self.url)
        self.assertEqual(printed, "ros3 124999750000 499999\n" * 2 + "7 300000\n")
