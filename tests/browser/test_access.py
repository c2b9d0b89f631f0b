"""Without a secret a browser sees no study: on loopback, behind a proxy and over TLS."""

import re
import shutil
import ssl
import subprocess
import sys
from functools import partial
from types import SimpleNamespace
from urllib.request import urlopen

import pytest

from analytics.paths import app_dir
from tests.browser import driver
from tests.browser.driver import Server
from tests.browser.proxy import Proxy
from tests.conftest import need

NO_TOKEN = "Open the whole address that Playlens printed"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """The files of a self-signed certificate and of its key."""
    need(shutil.which("openssl"), "openssl on PATH")
    folder = tmp_path_factory.mktemp("tls")
    words = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=playlens-test "
        "-addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem"
    )
    subprocess.run(words.split(), cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"


@pytest.fixture
def browser(browser):
    """Chromium, willing to take that certificate."""
    return SimpleNamespace(new_context=partial(browser.new_context, ignore_https_errors=True))


@pytest.fixture
def study_file(small, tmp_path):
    small.save(tmp_path / "a.playlens")
    return tmp_path / "a.playlens"


def reopened(app, url):
    """Type another address into the same browser."""
    app.page.goto(url)
    app.main.get_by_role("heading").first.wait_for()
    return app.settle()


def secret_cookie(app):
    [cookie] = [c for c in app.context.cookies() if c["name"].startswith("playlens-")]
    return cookie


def test_plain_streamlit_needs_the_token_too_and_says_if_it_cannot_save(visit, tmp_path):
    (home := tmp_path / "home").write_text("A file, so that not even root can save in it.")
    server = Server(home)
    server.command = [sys.executable, "-m", "streamlit", "run", str(app_dir() / "app.py")]
    server.command += ["--server.port", str(server.port)]
    with server:
        app = visit(server.url).shows(NO_TOKEN)
        reopened(app, f"{server.url}/export?token={'0' * 32}").shows(NO_TOKEN)

        reopened(app, server.link).shows("Try a simulated sample")
        assert "token" not in app.page.url and secret_cookie(app)["httpOnly"]
        reopened(app, server.url).click("Open Beanstalk").shows("Set PLAYLENS_HOME")


def test_class_links_and_the_token_over_tls(visit, certificate, study_file, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_SSL_CERT_FILE", str(certificate[0]))
    monkeypatch.setenv("STREAMLIT_SERVER_SSL_KEY_FILE", str(certificate[1]))
    trusting = ssl.create_default_context(cafile=certificate[0])
    monkeypatch.setattr(driver, "urlopen", partial(urlopen, context=trusting))
    server = Server(tmp_path / "home", study_file, "--read-only", "--host", "127.0.0.1")
    server.url = server.url.replace("http:", "https:")
    with server:
        check_class_links(visit, server, server.url)


def test_class_links_and_the_token_behind_a_proxy(visit, certificate, study_file, tmp_path):
    with Proxy(*certificate) as proxy:
        # Chromium takes any name under localhost for loopback, and asks nobody.
        url = f"https://school.localhost:{proxy.port}"
        with Server(tmp_path / "home", study_file, "--read-only", "--proxy", url) as server:
            proxy.upstream = server.port
            check_class_links(partial(visit, watch=False), server, url)


def check_class_links(visit, server, url):
    link = re.search(r"Room A: (\S+)", server.printed)[1]
    assert link.startswith(url) and server.link.startswith(url)
    app = visit(url).shows("This link opens nothing")
    reopened(app, link[:-1]).shows("This link opens nothing")
    reopened(app, link).go("Transition map").shows("of 60 students")
    assert secret_cookie(app)["secure"]
    app.context.clear_cookies()
    reopened(app, server.link).go("Transition map").shows("of 120 students")


def test_behind_a_proxy_only_the_token_lists_the_studies(visit, server, certificate, study_file):
    with Proxy(*certificate) as proxy:
        proxy.upstream, url = server.port, f"https://127.0.0.1:{proxy.port}"
        app = visit(server.link.replace(server.url, url)).upload(study_file)
        app.go("Start").shows("Your studies")
        assert secret_cookie(app)["secure"]

        app.context.clear_cookies()
        assert "Your studies" not in reopened(app, url).shows("Try a simulated sample").text
        reopened(app, server.url).shows(NO_TOKEN)
