"""Serves the function where there is no Fission. The Procfile starts it."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import hello


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = hello.main().encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("", int(os.environ["PORT"])), Handler).serve_forever()
