"""server.py [CERTIFICATE]: serves the working directory on loopback, for tests of "db update".

It writes its ports to ./ports as "HTTP HTTPS". The HTTP port is also a proxy, which connects every
tunnel to the HTTPS port whatever host was asked for. Requests are logged on stderr.
"""

import http.server
import os
import select
import socket
import ssl
import sys
import threading
import time


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/redirect/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/redirect/") or self.path)
            self.send_header("Content-Length", "0")
            self.end_headers()
        elif self.path == "/endless":
            self.send_response(200)
            self.end_headers()
            for _ in range(64):
                self.wfile.write(b" " * 2**20)
        elif self.path == "/stall":
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"format":1,')
            time.sleep(120)
        else:
            super().do_GET()

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(secure.server_address) as inner:
            peer = {self.connection: inner, inner: self.connection}
            while True:
                for ready in select.select(list(peer), [], [])[0]:
                    data = ready.recv(65536)
                    if not data:
                        return
                    peer[ready].sendall(data)


plain, secure = (http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
if sys.argv[1:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[1])
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
for server in plain, secure:
    threading.Thread(target=server.serve_forever, daemon=True).start()
with open("ports.new", "w", encoding="ascii") as file:
    print(plain.server_port, secure.server_port, file=file)
os.rename("ports.new", "ports")
time.sleep(300)
