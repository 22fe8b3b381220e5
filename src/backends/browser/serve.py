import glob, http.server, os, re, sys
port = int(sys.argv[1])
os.chdir(sys.argv[2])
sites = {f"site{n}.localhost:{port}": name[:-7] for n, name in enumerate(sorted(glob.glob("*.origin")))}
def expand(text):
    for host, name in sites.items():
        text = re.sub(rf"(?a)(?<![\w./-])/{re.escape(name)}(?![\w.-])", f"http://{host}", text)
    return text
def read(path):
    return open(path, "rb").read().decode("latin-1") if os.path.isfile(path) else ""
class Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        path = os.path.relpath(self.translate_path(self.path))
        stems = [f"{top}/{path}{index}" for top in (sites.get(self.headers["Host"], "."), ".") for index in ("", "/index")]
        found = [stem + end for stem in stems for end in ("", ".html", ".css", ".js", ".json", ".svg") if os.path.isfile(stem + end)]
        if not found:
            return self.send_error(404)
        lines = expand(read(found[0] + ".headers")).replace("{{origin}}", f"http://127.0.0.1:{port}")
        headers = re.findall(r"(?m)^([\w-]+):[ \t]*([^\r\n]*)", lines)
        kind = next((value for name, value in headers if name.lower() == "content-type"), self.guess_type(found[0]))
        self.send_response(200)
        for name, value in [("Content-Type", kind), *headers]:
            self.send_header(name, value)
        self.end_headers()
        body = read(found[0])
        self.wfile.write((expand(body) if re.search("text/|script|json|xml", kind) else body).encode("latin-1"))
    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET
    def do_OPTIONS(self):
        self.send_response(204)
        for name, asked in ("Origin", "Origin"), ("Methods", "Access-Control-Request-Method"), ("Headers", "Access-Control-Request-Headers"):
            self.send_header(f"Access-Control-Allow-{name}", self.headers.get(asked, ""))
        self.send_header("Access-Control-Allow-Credentials", "true")
        self.end_headers()
http.server.ThreadingHTTPServer(("127.0.0.1", port), Files).serve_forever()
