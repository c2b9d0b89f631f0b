from types import SimpleNamespace

import psutil
import pytest
import streamlit as st

from analytics.ui import access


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
