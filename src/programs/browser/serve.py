"""Serves a page that xmlmin has reduced. Usage: python3 xmlmin-serve.py PORT FOLDER

NAME.headers has the headers of the file NAME, its "Status:", and the "Request:" that it answers. As a browser's
proxy, this answers for the recorded origins too, and reaches no network. For https it needs the openssl command.
"""

import glob
import http.server
import os
import re
import ssl
import subprocess
import sys
import tempfile
import urllib.parse
import zlib

port = int(sys.argv[1])
os.chdir(sys.argv[2])
sites = {f"site{n}.localhost:{port}": name[:-7] for n, name in enumerate(sorted(glob.glob("*.origin")))}


def read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="latin-1", newline="") as file:
        return file.read()


def expand(text: str) -> str:
    """Makes the links to a folder that has a file NAME.origin beside it lead to a site of its own."""
    for host, name in sites.items():
        text = re.sub(rf"(?a)(?<![\w./-])/{re.escape(name)}(?![\w.-])", f"http://{host}", text)
    return text


def headers_of(path: str) -> list[tuple[str, str]]:
    return re.findall(r"(?m)^([\w-]+):[ \t]*([^\r\n]*)", expand(read(path + ".headers")))


def parameters(query: str) -> set[str]:
    """Gives each parameter as it is, and as it is written if its value may be a secret."""
    parts = [re.split(r"(?<==)", part, maxsplit=1) for part in query.split("&") if part]
    masked = {f"{''.join(part[:-1])}~{zlib.crc32(part[-1].encode()) & 0xFFFF:04x}" for part in parts}
    return masked | {"".join(part) for part in parts}


def tls() -> ssl.SSLContext:
    with tempfile.TemporaryDirectory() as folder:
        make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=recording.invalid -keyout key -out cert"
        subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{folder}/cert", f"{folder}/key")
        return context


described = [os.path.join(top, name[:-8])[2:] for top, _, names in os.walk(".") for name in names if name.endswith(".headers")]
lines = {path: dict(headers_of(path)).get("Request", "") for path in sorted(described, key=lambda it: (len(it), it))}
requests = {path: line for path, line in lines.items() if line}
context = tls() if any(" https:" in line for line in requests.values()) else None
given: dict[str, int] = {}


class Files(http.server.SimpleHTTPRequestHandler):
    tunnel = ""

    def find(self) -> str:
        """Gives the file for the very request, or else the one at its path, or else that of the most similar query."""
        asked = urllib.parse.urlsplit(self.tunnel + self.path)
        own = f"{asked.scheme}://{asked.netloc}{asked.path}"
        queries = {
            path: {part for part in line.partition("?")[2].split("&") if part}
            for path, line in requests.items()
            if line.partition("?")[0] in (f"{self.command} {own}", f"{self.command} {asked.path}")
        }
        wanted = parameters(asked.query)
        count = len([part for part in asked.query.split("&") if part])
        same = [path for path, query in queries.items() if query <= wanted and len(query) == count]
        if same:
            given[same[0]] = given.get(same[0], 0) + 1
            return same[min(given[same[0]], len(same)) - 1]
        path = os.path.relpath(self.translate_path(asked.path))
        stems = [f"{top}/{path}{end}" for top in (sites.get(self.headers["Host"], "."), ".") for end in ("", "/index")]
        names = [os.path.normpath(stem + end) for stem in stems for end in ("", ".html", ".css", ".js", ".json", ".svg")]
        plain = [name for name in names if os.path.isfile(name) and name not in requests and self.command != "OPTIONS"]
        return next(iter(plain + sorted(queries, key=lambda it: -len(queries[it] & wanted))), "")

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        found = self.find()
        if not found:
            return self.allow() if self.command == "OPTIONS" else self.send_error(404)
        headers = headers_of(found)
        kind = next((value for name, value in headers if name.lower() == "content-type"), self.guess_type(found))
        body = expand(read(found)) if re.search("text/|script|json|xml", kind) else read(found)
        self.send_response(int(dict(headers).get("Status", 200)))
        for name, value in [("Content-Type", kind), ("Content-Length", str(len(body))), *headers]:
            if name not in ("Request", "Status"):
                self.send_header(name, value.replace("{{origin}}", self.headers.get("Origin", "'self'")))
        self.end_headers()
        self.wfile.write(body.encode("latin-1"))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def allow(self) -> None:
        self.send_response(204)
        self.send_header("Access-Control-Allow-Origin", self.headers.get("Origin", ""))
        self.send_header("Access-Control-Allow-Methods", self.headers.get("Access-Control-Request-Method", ""))
        self.send_header("Access-Control-Allow-Headers", self.headers.get("Access-Control-Request-Headers", ""))
        self.send_header("Access-Control-Allow-Credentials", "true")
        self.end_headers()

    def do_CONNECT(self) -> None:
        self.tunnel = "https://" + self.path.removesuffix(":443")
        if not context or not any(f" {self.tunnel}/" in line for line in requests.values()):
            return self.send_error(502)
        self.send_response(200)
        self.end_headers()
        self.request = context.wrap_socket(self.request, server_side=True)
        self.setup()
        self.handle_one_request()


http.server.ThreadingHTTPServer(("127.0.0.1", port), Files).serve_forever()
