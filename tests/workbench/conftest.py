import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from tinkuy.workbench.app import create_app
from tinkuy.workbench.models import ModelRegistry
from tinkuy.workbench.server import listening


@pytest.fixture
def model(toy_model, tmp_path):
    """A copy of the toy model, so that each test has a store of its own."""
    return shutil.copytree(toy_model, tmp_path / "model")


@pytest.fixture
def client(model):
    return TestClient(create_app(ModelRegistry([model])), base_url="http://127.0.0.1")


@pytest.fixture
def run_app():
    """Run an ASGI app on a free loopback port, from this process, and give its host and port."""

    @contextmanager
    def running(app, **options):
        with listening("127.0.0.1", 0) as listener:
            server = uvicorn.Server(uvicorn.Config(app, log_level="warning", proxy_headers=False, **options))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            try:
                yield f"127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = server.force_exit = True
                thread.join()

    with ExitStack() as stack:
        yield lambda app, **options: stack.enter_context(running(app, **options))


@pytest.fixture
def served(run_app):
    """Serve some models, and give the address."""
    return lambda *paths, token=None: f"http://{run_app(create_app(ModelRegistry(paths), token))}"


@pytest.fixture
def server_process():
    """Run `tinkuy serve` itself, and give the process and the address that it prints."""
    processes = []

    def start(*arguments):
        program = os.environ.get("SERVE_WITH", "").split() or [sys.executable, "-m", "tinkuy"]  # for check_windows.sh
        line = [*program, "serve", *map(str, arguments), "--port", "0"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes.append(subprocess.Popen(line, **pipes, text=True))
        return processes[-1], processes[-1].stdout.readline().strip()

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no Chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open an address. The test fails if the page breaks, or asks another host for anything."""
    faults, pages = [], []

    def open_page(address, **options):
        page = browser.new_page(**{"locale": "en-GB", **options})
        own = ("data:", "blob:", "http://127.0.0.1:", "https://127.0.0.1:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        assert (
            page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            and not page.locator("img[src=x]").count()
        )
        page.close()
    assert not faults
