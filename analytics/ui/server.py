"""Starting the server."""

import asyncio
import os
import re
import secrets
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config, net_util

from analytics.errors import InputError
from analytics.paths import app_dir, private_dir, private_key, write_atomically
from analytics.ui import access, warm_up
from analytics.ui.access import is_loopback, serving
from analytics.wording import count

FIRST_PORT = 8501


def stay_offline() -> None:
    """Streamlit asks outside hosts for this machine's address when an unknown origin connects."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def _guarded(app: ASGIApp) -> ASGIApp:
    """Have the browser refuse any request to another host, whatever a page or a name holds.

    A right token or class link in an address is also kept as a cookie, for the browser's other
    tabs.
    """
    policy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("Content-Security-Policy", policy)
                headers["Referrer-Policy"] = "no-referrer"
                for cookie in _cookies(Request(scope)):
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await app(scope, receive, with_headers)

    return guarded


def _cookies(request: Request) -> Iterator[str]:
    secure = "https" in (request.url.scheme, request.headers.get("X-Forwarded-Proto"))
    for name, is_right in (("token", access.is_token), ("class", access.link_for)):
        if is_right(given := request.query_params.get(name, "")):
            cookie = f"{access.cookie_name(name)}={given}; Path=/; HttpOnly; SameSite=Lax"
            yield f"{cookie}; Secure" if secure else cookie


def _after_imports(app: ASGIApp) -> ASGIApp:
    """Hold back the connection that runs pages. The browser loads its own scripts meanwhile."""

    async def held(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await asyncio.to_thread(warm_up.imported.wait)
        await app(scope, receive, send)

    return held


MIDDLEWARE = [Middleware(_guarded), Middleware(_after_imports)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    serving.token = serving.token or _token()
    if not serving.announced:  # started by `streamlit run` or another ASGI server
        url = _url(config.get_option("server.address"), config.get_option("server.port"))
        print(f"Open Playlens with its token: {url}/?token={serving.token}", flush=True)
    warm_up.start(kernels=serving.shown is None)
    yield


def _token() -> str:
    """The same at each start, so that a bookmark lasts."""
    try:
        return private_key("token")
    except InputError:
        return secrets.token_hex(16)


def _url(address: str, port: int) -> str:
    name = socket.gethostname() if _is_wildcard(address or "") else address
    scheme = "https" if os.environ.get("STREAMLIT_SERVER_SSL_CERT_FILE") else "http"
    return f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}"


def _open_browser(link: str) -> None:
    """Go by way of a private file, since other accounts can read a browser's command line."""
    from streamlit import env_util

    unseen = env_util.IS_LINUX_OR_BSD and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if unseen or os.environ.get("STREAMLIT_SERVER_HEADLESS", "").lower() in ("true", "1"):
        return
    page = private_dir() / "open.html"
    warm_up.imported.wait()  # by then the server answers, however slow the computer is
    with suppress(InputError):
        write_atomically(page, f'<meta http-equiv="refresh" content="0;url={link}">'.encode())
        webbrowser.open(page.as_uri())


def serve(
    path: Path | None, host: str | None, port: int | None, read_only: bool, proxy: str | None = None
) -> None:
    """Run the dashboard until it is stopped.

    Giving a `host` at all opts in to secret links, as does the address of a reverse `proxy`.
    """
    if read_only and path is None:
        raise InputError("--read-only needs a study: playlens serve STUDY --read-only.")
    address, shared = host or "127.0.0.1", bool(host or proxy)
    allowed = ["*"] if _is_wildcard(address) else [address, "localhost"]
    if proxy:
        allowed.append(_proxy_host(proxy))
    port = _free_port(address, port)
    own = _url(address, port)
    url = proxy.rstrip("/") if proxy else own
    serving.token, serving.guests, serving.announced = _token(), shared, True
    link = f"{url}/?token={serving.token}"
    said = [f"Playlens is at {link}"]
    if shared:
        said = [f"Playlens is at {url}", f"Your own address, which shows everything: {link}"]
    if proxy:
        said.append(f"The proxy must pass requests and WebSockets on to {own}")
    if path:
        said += _share(path, url, shared, read_only)
    if not is_loopback(address):
        plain = ", without encryption" if own.startswith("http:") else ""
        said.append(f"Others on this network can connect{plain}.")
    print(*said, "Press Ctrl+C to stop.", sep="\n", flush=True)

    options = ["--server.address", address, "--server.port", str(port)]
    # The environment outranks the config file, so the settings that guard privacy are flags too.
    options += ["--browser.gatherUsageStats", "false", "--logger.hideWelcomeMessage", "true"]
    for name in allowed:
        options += ["--server.allowedHosts", name]
    options += ["--server.headless", "true"]
    if not shared:
        threading.Thread(target=_open_browser, args=(link,), daemon=True).start()
    from streamlit.web import cli

    cli.main(["run", str(app_dir() / "app.py"), *options], prog_name="streamlit")


def _proxy_host(proxy: str) -> str:
    found = re.fullmatch(r"https?://([\w.-]+)(:\d+)?/?", proxy)
    if not found:
        raise InputError(
            f"--proxy needs an address such as https://playlens.school.example, not {proxy!r}."
        )
    return found[1]


def _is_wildcard(address: str) -> bool:
    return set(address) <= set("0.:")


def _free_port(address: str, port: int | None) -> int:
    """The port is settled here because the links that are printed hold it."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for candidate in [port] if port else range(FIRST_PORT, FIRST_PORT + 50):
        try:
            socket.create_server((address, candidate), family=family).close()
        except (OSError, OverflowError) as error:
            problem = error
        else:
            return candidate
    raise InputError(
        f"Cannot listen on {address}:{candidate} ({problem}). Try another --port or --host."
    )


def _share(path: Path, url: str, shared: bool, read_only: bool) -> list[str]:
    """Open the study to serve, and return the lines that tell people where it is."""
    from analytics.study import open_study
    from analytics.workspace import Workspace

    study = open_study(path)
    if not read_only:
        serving.start = Workspace.holding(study, path.read_bytes()).key
        return [
            f"The study is at {url}/?study={serving.start}",
            f"Changes are saved to a private copy; {path.name} stays as it is.",
        ]
    if not study.levels:
        raise InputError(f"{path.name} has no transition map to show. Analyze a log first.")
    serving.shown = study
    if not shared:
        return []
    groups: list[str | None] = [*study.cohort.groups] or [None]
    serving.links = {private_key(str(path.resolve()), group or ""): group for group in groups}
    classes = study.attempts.students.get("group")
    left_out = int(classes.isna().sum()) if study.cohort.groups else 0
    return [
        *[f"No link shows the {count(left_out, 'student')} without a class."] * bool(left_out),
        "Give each link to its own teacher only:",
        *(
            f"  {_printable(g or 'Everyone')}: {url}/?class={key}"
            for key, g in serving.links.items()
        ),
    ]


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)
