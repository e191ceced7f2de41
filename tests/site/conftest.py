import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from harness import Lab
from tests.site import labs

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A published lab with every kind of page. Tests that change anything use `lab`."""
    lab = labs.full_lab(tmp_path_factory.mktemp("site") / "lab")
    lab.publish()
    return lab


@pytest.fixture
def lab(full, tmp_path):
    return Lab(shutil.copytree(full.path, tmp_path / "lab"), labs.Clock(full.clock.now))


@pytest.fixture(scope="module")
def served(full):
    """The lab whose site the browser is shown."""
    return full


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def base(served):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served.path.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/lab/site/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, base):
    """A page that fails its test on a request outside the site, an error or a dialog."""
    page, faults = browser.new_page(), []
    page.route(lambda url: not url.startswith(base), lambda route: route.abort())
    page.on("request", lambda request: request.url.startswith(base) or faults.append(request.url))
    page.on("response", lambda response: response.status < 400 or faults.append(response.url))
    page.on("console", lambda message: message.type != "error" or faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert faults == []
