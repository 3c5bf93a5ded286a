"""Stands before wget and curl on PATH. It runs the real program on recordings, which it serves on loopback.

It is loaded after recorder.py. It must also run on Python 2.7.
"""

from __future__ import annotations

import binascii
import importlib
import os
import re
import shutil
import subprocess
import sys
import threading
from typing import Any

from recorder import IS_PYTHON_2, SETTINGS, write_pending

PROGRAM = os.path.basename(sys.argv[0])
LONG_OPTIONS = (
    "post|body|data|json|form|upload|method|request|head|user$|user=|http-|password|cookie|load-cookies"
    "|save-cookies|referer|proxy|range|recursive|mirror|page-req|input-file|spider|config|force-dir|execute"
)
# With one of these options, the program does more than get each address, so it is left to itself.
OTHER_REQUEST = re.compile(
    "--("
    + LONG_OPTIONS
    + ")|"
    + ("-[qcv]*[rmpixe]" if PROGRAM == "wget" else "-[sSLfkOJv#]*[XdFTIHubcexrKG]")
)


def real_program() -> str:
    folders = [each for each in os.environ["PATH"].split(os.pathsep) if each != SETTINGS["programs"]]
    for path in (os.path.join(folder, PROGRAM) for folder in folders):
        if os.access(path, os.X_OK):
            return path
    sys.stderr.write(PROGRAM + ": command not found\n")
    sys.exit(127)


def open_all(addresses: list[str]) -> list[Any]:
    """Empty if any of them fails."""
    client = importlib.import_module("urllib2" if IS_PYTHON_2 else "urllib.request")
    try:
        return [client.urlopen(client.Request(each, headers={"User-Agent": PROGRAM})) for each in addresses]
    except Exception:
        return []


def serve(responses: list[Any]) -> str:
    """Gives the address below which each response is served, under its index."""
    servers = importlib.import_module("BaseHTTPServer" if IS_PYTHON_2 else "http.server")
    secret = binascii.hexlify(os.urandom(8)).decode()

    def get(handler: Any) -> None:
        asked = re.match("/" + secret + r"/(\d+)/", handler.path)
        if not asked:
            handler.send_error(404)
            return
        response = responses[int(asked.group(1))]
        handler.send_response(200)
        for name, value in response.info().items():
            if name.lower().startswith("content-"):
                handler.send_header(name, value)
        handler.end_headers()
        shutil.copyfileobj(response, handler.wfile)

    methods = {"do_GET": get, "log_message": lambda *_: None}
    server = servers.HTTPServer(
        ("127.0.0.1", 0), type("Handler", (servers.BaseHTTPRequestHandler, object), methods)
    )
    thread = threading.Thread(target=server.serve_forever)
    thread.daemon = True
    thread.start()
    return "http://127.0.0.1:" + str(server.server_port) + "/" + secret


def main() -> int:
    program, words = real_program(), sys.argv[1:]
    addresses = [word for word in words if re.match("(https?|ftp)://", word)]
    responses = [] if any(OTHER_REQUEST.match(word) for word in words) else open_all(addresses)
    if not responses:
        status = subprocess.call([program] + words)
        for address in addresses if status else []:
            write_pending(
                None, {"address": address, "failure": PROGRAM + " ended with status " + str(status)}
            )
        return status
    server = serve(responses)
    # The program names the file after the end of the address.
    local = {
        address: "/".join([server, str(index), re.sub(r"^\w+://[^/?]*([^?]*/)?", "", address)])
        for index, address in enumerate(addresses)
    }
    variables = dict(os.environ, no_proxy="127.0.0.1", NO_PROXY="127.0.0.1")
    return subprocess.call([program] + [local.get(word, word) for word in words], env=variables)


# On a normal exit, Python 2 prints an exception from the thread that still serves.
os._exit(main())
