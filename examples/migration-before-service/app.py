"""A stand-in for your application: release N needs the first N migrations."""

import os
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

MIGRATIONS = [
    "CREATE TABLE products (name TEXT)",
    "ALTER TABLE products ADD COLUMN price INTEGER",
]

release = int(os.environ["RELEASE"])
database = sqlite3.connect(os.environ["DATABASE"])
(applied,) = database.execute("PRAGMA user_version").fetchone()


class Page(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"release {release} started on schema {applied}".encode())


if sys.argv[1] == "serve":
    HTTPServer((os.environ["NOMAD_IP_http"], int(os.environ["NOMAD_PORT_http"])), Page).serve_forever()
elif release > len(MIGRATIONS):
    sys.exit(f"there is no migration for release {release}")
else:
    for version in range(applied, release):
        database.executescript(f"BEGIN; {MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT;")
