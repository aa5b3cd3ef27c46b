import socket
import ssl
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

import pytest

from support.programs import ServerProcess, run_snowpond, self_signed_certificate


def fetch(url, path="/picture", method="GET", tls=None, **headers):
    address = urlsplit(url).netloc
    with closing(HTTPSConnection(address, context=tls) if tls else HTTPConnection(address)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse()


def basic(credentials):
    return f"Basic {b64encode(credentials.encode()).decode()}"


def test_it_answers_only_to_its_own_names(viewed):
    hosts = {"localhost:1": 200, "127.0.0.1": 200, "[::1]:80": 200}
    hosts |= {"example.com": 403, "localhost.example.com": 403, "127.0.0.1.example.com": 403, "[": 403, "": 403}
    assert {host: fetch(viewed.url, Host=host).status for host in hosts} == hosts


def test_it_only_reads_and_only_its_own_files(viewed):
    assert {fetch(viewed.url, method=method).status for method in ("POST", "PUT", "DELETE")} == {405}
    assert {fetch(viewed.url, path).status for path in ("/../server.py", "/%2e%2e/server.py", "/missing")} == {404}
    policy = fetch(viewed.url, "/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")


def test_it_has_the_servers_password_and_certificate_and_stops_with_it(tmp_path):
    self_signed_certificate(tmp_path)
    tls = ssl.create_default_context(cafile=tmp_path / "cert")
    with ServerProcess("--ui-port=0", "--password=pä:ss", "--tls-cert=cert", "--tls-key=key", cwd=tmp_path) as server:
        url = server.ready_line.split()[-1]
        assert url.startswith("https://127.0.0.1:")
        assert fetch(url, "/", tls=tls).headers["WWW-Authenticate"].startswith("Basic")
        tries = {basic("any:pä:ss"): 200, basic("any:pä"): 401, basic("pä:ss"): 401, "Basic é": 401, "": 401}
        assert {each: fetch(url, tls=tls, Authorization=each).status for each in tries} == tries
        with pytest.raises(ConnectionError):
            fetch(url)
        with socket.create_connection(("127.0.0.1", urlsplit(url).port)):
            assert server.stop() == 0
        assert server.log == ""


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ended = run_snowpond("serve", "--port=0", f"--ui-port={port}")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert ended.stderr == f"Cannot serve the viewer on 127.0.0.1:{port}: Address already in use\n"
