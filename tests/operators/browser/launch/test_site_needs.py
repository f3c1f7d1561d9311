"""What real sites ask of a browser: a language, a time zone, permissions, a clipboard and a certificate."""

import ssl
import subprocess

import pytest
from support.browsers import cli
from support.web import Web


def test_locale_time_zone_and_permissions_reach_the_page(web):
    web.pages["/"] = """<button onclick="navigator.permissions.query({ name: 'geolocation' }).then(({ state }) =>
    report([navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, state]))">Tell</button>"""
    flags = ["--locale", "it-IT", "--timezone", "Asia/Tokyo", "--permission", "geolocation"]
    assert cli("run", "click Tell", "--url", web.url, *flags).returncode == 0
    assert web.heard("it-IT,Asia/Tokyo,granted")


def test_a_page_may_write_the_clipboard_and_not_read_it(web):
    web.pages["/"] = """<input aria-label=Key oninput="report(value)"><button onclick="navigator.clipboard
    .writeText('K-42').then(() => navigator.clipboard.readText()).catch(() => report('no reading'))">Copy</button>"""
    assert cli("run", "click Copy; press ctrl+v in Key", "--url", web.url).returncode == 0
    assert web.heard("K-42", "no reading")


def test_a_start_page_that_wants_a_password_says_so(web):
    web.pages["/"] = lambda request: (401, {"WWW-Authenticate": "Basic realm=staging"}, "No")
    done = cli("run", "click Save", "--url", web.url)
    assert done.returncode and "BROWSER_AGENT_HTTP_CREDENTIALS" in done.stderr


@pytest.fixture
def self_signed():
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=127.0.0.1"
    subprocess.run(make.split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    site = Web()
    site.socket, site.url = tls.wrap_socket(site.socket, server_side=True), site.url.replace("http", "https")
    with site:
        yield site


def test_a_bad_certificate_is_accepted_only_when_asked(self_signed):
    self_signed.pages["/"] = "<button onclick=\"report('reached')\">Save</button>"
    assert "--ignore-https-errors" in cli("run", "click Save", "--url", self_signed.url).stderr
    assert not self_signed.requests
    cli("run", "click Save", "--url", self_signed.url, "--ignore-https-errors")
    assert self_signed.heard("reached")
