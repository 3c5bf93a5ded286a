"""Answers a notebook's downloads from recordings, and records new ones if it may use the network.

It runs in the sandbox: in the kernel, and in each Python that the notebook starts. Its settings are in the
variable CMBUILD_DOWNLOADS. A recording is KEY.body and KEY.json. It must also run on Python 2.7.
"""

from __future__ import annotations

import binascii
import hashlib
import importlib
import io
import json
import os
import re
import sys
import threading
from typing import Any

SETTINGS = json.loads(os.environ["CMBUILD_DOWNLOADS"])
IS_PYTHON_2 = sys.version.startswith("2")
CHUNK_BYTES = 1 << 16
KEPT_HEADERS = ("Content-Type", "Content-Disposition", "Content-Encoding")
# Any other address may be a service, which can answer differently each time.
NAMES_A_FILE = re.compile(r"^\w+://[^/]+/[^?#]*\.(?!php|aspx?|cgi|jsp)\w+([?#]|$)")
times_asked: dict[str, int] = {}
# Following a redirect opens another address, which belongs to the same recording.
fetching = threading.local()


def key_of(address: Any, number: int) -> str:
    data = address if isinstance(address, bytes) else address.encode("utf-8")
    return hashlib.sha256(data).hexdigest()[:32] + "-" + str(number)


def temporary_path() -> str:
    try:
        os.makedirs(SETTINGS["pending"])
    except OSError:
        if not os.path.isdir(SETTINGS["pending"]):
            raise
    return os.path.join(SETTINGS["pending"], binascii.hexlify(os.urandom(12)).decode())


def write_pending(name: str | None, fields: dict[str, Any]) -> None:
    """Without a name it is a note, which says what became of a request."""
    path = temporary_path()
    with open(path, "w") as file:
        json.dump(fields, file)
    os.rename(path, os.path.join(SETTINGS["pending"], name) if name else path + ".note")


def find(key: str) -> dict[str, Any] | None:
    for folder in (SETTINGS["pending"], SETTINGS["recordings"]):
        path = os.path.join(folder, key)
        if os.path.exists(path + ".json"):
            with open(path + ".json") as file:
                return dict(json.load(file), key=key, body=path + ".body")
    return None


def record(key: str, address: str, headers: Any, chunks: Any) -> None:
    path = temporary_path()
    with open(path, "wb") as file:
        for chunk in chunks:
            file.write(chunk)
    expected = str(headers.get("Content-Length"))
    if expected.isdigit() and os.path.getsize(path) < int(expected):
        os.unlink(path)
        raise EnvironmentError("the download of " + address + " failed, since it was cut short")
    os.rename(path, os.path.join(SETTINGS["pending"], key + ".body"))
    kept = {name: headers.get(name) for name in KEPT_HEADERS if headers.get(name)}
    write_pending(key + ".json", {"address": address, "headers": kept})


def download(address: str, fetch: Any, replay: Any) -> Any:
    """`fetch(key)` makes the request. It records the answer if it is given a key, or else returns it."""
    number = times_asked.get(address, 0)
    times_asked[address] = 0 if NAMES_A_FILE.match(address) else number + 1
    key = key_of(address, number)
    recording = find(key)
    while not recording and not SETTINGS["records"] and number > 0:
        number -= 1
        recording = find(key_of(address, number))
    if not recording:
        fetching.active = True
        try:
            unrecorded = fetch(key if SETTINGS["records"] else None)
        except Exception as error:
            write_pending(None, {"address": address, "failure": str(error)[:200]})
            raise
        finally:
            fetching.active = False
        recording = find(key)
        if not recording:
            return unrecorded
    write_pending(None, {"used": recording["key"]})
    return replay(recording)


def is_download(address: str, method: str, headers: Any) -> bool:
    is_whole = not any(name.lower() == "range" for name in headers)
    is_remote = re.match("(https?|ftp)://", address) is not None
    return method == "GET" and is_whole and is_remote and not getattr(fetching, "active", False)


def headers_of(recording: dict[str, Any]) -> dict[str, str]:
    headers = {str(name): value for name, value in recording["headers"].items()}
    headers["Content-Length"] = str(os.path.getsize(recording["body"]))
    return headers


class HeadersOnly:
    """Stands for the socket that a response reads its headers from."""

    def __init__(self, recording: dict[str, Any]) -> None:
        lines = ["HTTP/1.1 200 OK"] + [": ".join(pair) for pair in headers_of(recording).items()]
        self.text = ("\r\n".join(lines) + "\r\n\r\n").encode("latin-1", "replace")

    def makefile(self, *_arguments: Any) -> Any:
        return io.BytesIO(self.text)


def urllib_response(recording: dict[str, Any]) -> Any:
    client = importlib.import_module("httplib" if IS_PYTHON_2 else "http.client")
    response = client.HTTPResponse(HeadersOnly(recording))
    response.begin()
    response.fp, response.url = io.open(recording["body"], "rb"), recording["address"]
    if IS_PYTHON_2:
        response = importlib.import_module("urllib").addinfourl(response.fp, response.msg, response.url, 200)
    response.msg = "OK"
    return response


def patch_opener(opener: Any) -> None:
    original = opener.open

    def open_address(self: Any, fullurl: Any, data: Any = None, *rest: Any, **keywords: Any) -> Any:
        is_request = hasattr(fullurl, "get_full_url")
        address = fullurl.get_full_url() if is_request else fullurl
        method = "POST" if data is not None else fullurl.get_method() if is_request else "GET"

        def fetch(key: str | None) -> Any:
            response = original(self, fullurl, data, *rest, **keywords)
            # FTP has no status.
            if key and response.getcode() in (200, None):
                record(key, address, response.info(), iter(lambda: response.read(CHUNK_BYTES), b""))
                response.close()
            return response

        is_text = isinstance(address, (str, type(b"".decode())))
        if is_text and is_download(address, method, fullurl.headers if is_request else {}):
            return download(address, fetch, urllib_response)
        return fetch(None)

    opener.open = open_address


def patch_urllib(module: Any) -> None:
    for name in ("OpenerDirector", "URLopener"):
        if hasattr(module, name):
            patch_opener(getattr(module, name))


def patch_requests(sessions: Any) -> None:
    original = sessions.Session.send

    def send(self: Any, request: Any, **options: Any) -> Any:
        if not (
            is_download(request.url, request.method, request.headers) and options.get("allow_redirects", 1)
        ):
            return original(self, request, **options)
        fetched = []

        def fetch(key: str | None) -> Any:
            response = original(self, request, **dict(options, stream=True) if key else options)
            if key and response.status_code == 200:
                headers = response.headers.copy()
                # The body is recorded as requests decodes it.
                if headers.pop("Content-Encoding", None):
                    headers.pop("Content-Length", None)
                record(key, request.url, headers, response.iter_content(CHUNK_BYTES))
                fetched.append(response)
            return response

        def replay(recording: dict[str, Any]) -> Any:
            raw = importlib.import_module("requests.packages.urllib3").HTTPResponse(
                io.open(recording["body"], "rb"),
                headers_of(recording),
                200,
                reason="OK",
                preload_content=False,
                decode_content=False,
            )
            response = sessions.HTTPAdapter().build_response(request, raw)
            for real in fetched:
                response.cookies = real.cookies
            if not options.get("stream"):
                len(response.content)
            return response

        return download(request.url, fetch, replay)

    sessions.Session.send = send


class PatchOnImport:
    """A finder for `sys.meta_path`, which leaves the finding to the others."""

    def __init__(self, patches: dict[str, Any]) -> None:
        self.patches = patches
        for name in [name for name in patches if sys.modules.get(name)]:
            patches.pop(name)(sys.modules[name])

    def find_spec(self, name: str, path: Any = None, _target: Any = None) -> Any:
        if name not in self.patches:
            return None
        spec = importlib.import_module("importlib.machinery").PathFinder.find_spec(name, path)
        if spec and spec.loader:
            load, patch = spec.loader.exec_module, self.patches[name]

            def load_and_patch(module: Any) -> None:
                load(module)
                patch(module)

            spec.loader.exec_module = load_and_patch
        return spec

    def find_module(self, name: str, _path: Any = None) -> Any:
        return self if IS_PYTHON_2 and name in self.patches else None

    def load_module(self, name: str) -> Any:
        patch = self.patches.pop(name)
        module = importlib.import_module(name)
        patch(module)
        return module


patches = {name: patch_urllib for name in (["urllib", "urllib2"] if IS_PYTHON_2 else ["urllib.request"])}
finder: Any = PatchOnImport(dict(patches, **{"requests.sessions": patch_requests}))
sys.meta_path.insert(0, finder)
