"""Running the workbench."""

import ipaddress
import logging
import os
import secrets
import socket
import sys
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn

from tinkuy.errors import TinkuyError, argument
from tinkuy.files.paths import AnyPath, as_paths
from tinkuy.progress import Progress, displaying, quiet, warn
from tinkuy.storage.people import link_to
from tinkuy.workbench.app import create_app
from tinkuy.workbench.models import ModelRegistry

_SHORTEST_TOKEN = 16
# The same few are tried each time, since a browser keeps unsaved text by the page's address.
_USUAL_PORTS = range(5000, 5010)
_SECONDS_TO_FINISH = 2  # for requests in progress at Ctrl-C; a stalled one would block the exit for ever


def serve(
    models: AnyPath | Iterable[AnyPath] = (),
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    token: str | None = None,
    glossary: AnyPath | None = None,
    terms: str | None = None,
    browser: bool | None = None,
    progress: Progress = quiet,
    ready: Callable[[str], None] = print,
) -> None:
    """Serve until interrupted. `ready` gets the address to open, which holds the access token if there is one.

    With no `models`, it serves the translators in the current folder, and the page can make new ones there.
    By default the port is 5000 or else a free one, and the browser is opened if this is run on a terminal.
    """
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable() and " " not in token):
        raise TinkuyError(f"An access token needs at least {_SHORTEST_TOKEN} ASCII characters, and no spaces.")
    with _on_a_usual_port(host) if port is None else listening(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback:
            token = token or secrets.token_urlsafe(18)
            warn(
                "This link is the coordinator's: it can approve, export and act under any name. Give each speaker "
                "a link of their own, from the People page. The traffic is not encrypted."
            )
        if address.is_unspecified:
            name = socket.gethostname()
        elif address.version == 6:
            name = f"[{bound}]"
        else:
            name = bound
        origin = f"http://{name}:{port}"
        paths = as_paths(models)
        registry = ModelRegistry(paths, glossary, terms, progress, folder=None if paths else Path.cwd())
        app = create_app(registry, token, None if address.is_loopback else origin)
        progress("The workbench is at this address. Stop it with Ctrl+C.")
        if address.is_unspecified:
            progress(f"If a phone cannot find {name}, put this computer's address on the network in its place.")
        ready(link_to(origin, token))
        # A token would be on the browser's command line, which the computer's other users can read.
        if not token and (_is_at_a_desktop() if browser is None else browser):
            Thread(target=webbrowser.open, args=[origin], daemon=True).start()  # It may wait for the browser to close.
        # No access log, since a query string may hold a token or someone's text.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        _run(uvicorn.Server(config), listener)


def _is_at_a_desktop() -> bool:
    """Without a display, a text browser would take over the terminal."""
    has_display = sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return has_display and sys.stdout is not None and sys.stdout.isatty()


def _on_a_usual_port(host: str) -> socket.socket:
    usual = _USUAL_PORTS[0]
    for port in _USUAL_PORTS:
        with suppress(TinkuyError):
            listener = listening(host, port)
            break
    else:
        listener = listening(host, 0)
    if (port := listener.getsockname()[1]) != usual:
        warn(f"Port {usual} is taken, perhaps by another tinkuy, so this one is on {port}.")
    return listener


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    def should_log(record: logging.LogRecord) -> bool:
        return not server.should_exit  # A request that Ctrl-C cuts short is no error.

    logging.getLogger("uvicorn.error").addFilter(should_log)
    try:
        with displaying(None):  # A request's job is the page's to show.
            server.run([listener])
    finally:
        logging.getLogger("uvicorn.error").removeFilter(should_log)


def listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise TinkuyError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another {argument('port')} or {argument('host')}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each reply waits 40 ms for an ACK.
    return listener
