import glob
import http.server
import os
import re
import sys

port = int(sys.argv[1])
os.chdir(sys.argv[2])
sites = {f"site{n}.localhost:{port}": name[:-7] for n, name in enumerate(sorted(glob.glob("*.origin")))}


def expand(text: str) -> str:
    for host, name in sites.items():
        text = re.sub(rf"(?a)(?<![\w./-])/{re.escape(name)}(?![\w.-])", f"http://{host}", text)
    return text


def read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="latin-1", newline="") as file:
        return file.read()


class Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        path = os.path.relpath(self.translate_path(self.path))
        stems = [f"{top}/{path}{end}" for top in (sites.get(self.headers["Host"], "."), ".") for end in ("", "/index")]
        names = [stem + end for stem in stems for end in ("", ".html", ".css", ".js", ".json", ".svg")]
        found = next(filter(os.path.isfile, names), None)
        if not found:
            return self.send_error(404)
        lines = expand(read(found + ".headers")).replace("{{origin}}", f"http://127.0.0.1:{port}")
        headers = re.findall(r"(?m)^([\w-]+):[ \t]*([^\r\n]*)", lines)
        kind = next((value for name, value in headers if name.lower() == "content-type"), self.guess_type(found))
        self.send_response(200)
        for name, value in [("Content-Type", kind), *headers]:
            self.send_header(name, value)
        self.end_headers()
        body = read(found)
        self.wfile.write((expand(body) if re.search("text/|script|json|xml", kind) else body).encode("latin-1"))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def do_OPTIONS(self) -> None:
        self.send_response(204)
        self.send_header("Access-Control-Allow-Origin", self.headers.get("Origin", ""))
        self.send_header("Access-Control-Allow-Methods", self.headers.get("Access-Control-Request-Method", ""))
        self.send_header("Access-Control-Allow-Headers", self.headers.get("Access-Control-Request-Headers", ""))
        self.send_header("Access-Control-Allow-Credentials", "true")
        self.end_headers()


http.server.ThreadingHTTPServer(("127.0.0.1", port), Files).serve_forever()
