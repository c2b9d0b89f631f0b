"""Who may see what, decided by how the server was started."""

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
    """Set once by the launcher.

    `start` is the key of the study that the one local user sees first. `shown` makes the server
    read-only. `links`, if any, maps each secret key to the one class it shows (None: everyone).
    """

    start: str | None = None
    shown: "Study | None" = None
    links: dict[str, str | None] | None = None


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


def one_local_user() -> bool:
    """Whether studies may be listed. A proxy in front means that others can get here."""
    proxied = any(name in st.context.headers for name in ("Forwarded", "X-Forwarded-For"))
    return _bound_to_loopback() and not proxied


def link_for(key: str) -> str | None:
    """The known link that `key` is, compared in constant time."""
    known = serving.links or {}
    return next((k for k in known if hmac.compare_digest(k.encode(), key.encode())), None)
