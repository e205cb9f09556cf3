"""A TLS proxy on loopback, in front of a server that a test has started."""

import http.client
import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.programs import require


@contextmanager
def tls_proxy(url, folder, added_headers):
    """Its https URL. It passes on every header, `Host` included, and adds these."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as server:
                server.request(self.command, self.path, body, dict(self.headers) | added_headers)
                reply = server.getresponse()
                self.send_response_only(reply.status)
                for name, value in reply.getheaders():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.read())

        do_GET = do_POST = relay

    pem = folder / "proxy.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=game.test"
    command = [require("openssl"), *request.split(), "-keyout", pem, "-out", pem]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.socket = tls.wrap_socket(
            proxy.socket, server_side=True, do_handshake_on_connect=False
        )
        # A browser opens connections that it never uses.
        proxy.handle_error = lambda request, address: None
        thread = threading.Thread(target=proxy.serve_forever, args=[0.05])
        thread.start()
        try:
            yield f"https://game.test:{proxy.server_port}/"
        finally:
            proxy.shutdown()
            thread.join()
