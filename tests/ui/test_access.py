import asyncio
import threading
from types import SimpleNamespace

import psutil
import pytest
import streamlit as st

from analytics.ui import access, server, warm_up


@pytest.mark.parametrize(
    ("hosts", "headers", "private"),
    [
        (["127.0.0.1"], {}, True),
        (["::1"], {}, True),
        (["0.0.0.0"], {}, False),
        (["127.0.0.1", "::"], {}, False),
        (["192.0.2.7"], {}, False),
        ([], {}, False),
        (["127.0.0.1"], {"X-Forwarded-For": "192.0.2.7"}, False),
    ],
)
def test_on_loopback_a_browser_needs_a_secret(monkeypatch, hosts, headers, private):
    sockets = [SimpleNamespace(laddr=(host, 1), status=psutil.CONN_LISTEN) for host in hosts]
    monkeypatch.setattr(psutil.Process, "net_connections", lambda *_: sockets)
    monkeypatch.setattr(st, "context", SimpleNamespace(headers=headers))
    monkeypatch.setattr(access, "_bound_to_loopback", access._bound_to_loopback.__wrapped__)
    assert access.guests_welcome() is not private


def test_no_page_runs_until_the_packages_are_imported(monkeypatch):
    monkeypatch.setattr(warm_up, "imported", threading.Event())
    reached = []

    async def app(scope, *_):
        reached.append((scope["type"], warm_up.imported.is_set()))

    async def browser():
        held = server._after_imports(app)
        page = asyncio.create_task(held({"type": "websocket"}, None, None))
        await asyncio.create_task(held({"type": "http"}, None, None))
        warm_up.imported.set()
        await page

    asyncio.run(browser())
    assert reached == [("http", False), ("websocket", True)]


def test_a_proxy_needs_a_whole_address(playlens):
    status, _, said = playlens("serve", "--proxy", "school.example")
    assert status == 2 and "such as https://" in said
