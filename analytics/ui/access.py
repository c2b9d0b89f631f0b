"""Who may see what, decided by how the server was started and by the secrets that a browser has."""

import hmac
import ipaddress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import psutil
import streamlit as st

if TYPE_CHECKING:
    from analytics.study import Study


@dataclass
class Serving:
    """Set once, as the server starts.

    Whoever has the `token` is the owner, who sees every study, first that with the key `start`.
    With `guests`, anyone may make a study of their own. `shown` makes the server read-only, and
    `links` then maps each secret key to the one class that it shows (None: everyone).
    """

    token: str = ""
    guests: bool = False
    start: str | None = None
    shown: "Study | None" = None
    links: dict[str, str | None] | None = None
    announced: bool = False


serving = Serving()


def read_only() -> bool:
    return serving.shown is not None


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@cache
def _bound_to_loopback() -> bool:
    """Ask the system, since under another ASGI server Streamlit's own setting means nothing."""
    sockets = psutil.Process().net_connections("tcp")
    hosts = [socket.laddr[0] for socket in sockets if socket.status == psutil.CONN_LISTEN]
    return bool(hosts) and all(map(is_loopback, hosts))


def guests_welcome() -> bool:
    """Whether the server is meant for others. A guest sees nothing but their own studies."""
    proxied = any(name in st.context.headers for name in ("Forwarded", "X-Forwarded-For"))
    return serving.guests or proxied or not _bound_to_loopback()


def is_token(given: str) -> bool:
    return bool(serving.token) and hmac.compare_digest(given.encode(), serving.token.encode())


def is_owner() -> bool:
    """Whether this browser has shown the token. It is then taken out of the address."""
    if is_token(st.query_params.get("token", "")):
        del st.query_params["token"]
        st.session_state["owner"] = True
    return st.session_state.get("owner", False) or is_token(cookie("token"))


def cookie_name(name: str) -> str:
    """Browsers share cookies between ports, so each private folder has names of its own."""
    return (
        f"playlens-{name}-{hmac.new(serving.token.encode(), b'cookie', 'sha256').hexdigest()[:8]}"
    )


def cookie(name: str) -> str:
    return str(st.context.cookies.get(cookie_name(name), ""))


def link_for(key: str) -> str | None:
    """The known link that `key` is, compared in constant time."""
    known = serving.links or {}
    return next((k for k in known if hmac.compare_digest(k.encode(), key.encode())), None)
