"""`python -m lab.server FOLDER` serves the mirror. A read-only registry is static files with one content type."""

import functools
import os
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from lab.images import MANIFEST
from lab.settings import GATEWAY, MIRROR_PORT


class Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: str | os.PathLike[str]) -> str:
        return MANIFEST if "/manifests/" in self.path else "application/octet-stream"


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer((GATEWAY, MIRROR_PORT), functools.partial(Handler, directory=sys.argv[1])).serve_forever()
