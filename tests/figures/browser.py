"""Chromium and Firefox, headless, behind one small client for WebDriver BiDi."""

import itertools
import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

from websockets.sync.client import connect

PROGRAMS = {
    "chromium": shutil.which("chromium") and shutil.which("chromedriver"),
    "firefox": shutil.which("firefox-esr") or shutil.which("firefox"),
}
# The pages are files, so neither browser gets to look up any host.
CHROMIUM_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Browser:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()

    def send(self, method, **params):
        id = next(self._ids)
        self._socket.send(json.dumps({"id": id, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(timeout=180))).get("id") != id:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, file, width, height=800):
        """In a new tab, so that it has no history."""
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        self.on_tab("setViewport", viewport={"width": width, "height": height})
        self.go(file)

    def on_tab(self, method, **params):
        return self.send(f"browsingContext.{method}", context=self.tab, **params)

    def go(self, file):
        self.on_tab("navigate", url=file.as_uri(), wait="complete")

    def back(self):
        """The browser answers before it has arrived, and may fail a question while on its way."""
        left = self.value("location.href")
        self.on_tab("traverseHistory", delta=-1)
        for _ in range(100):
            with suppress(AssertionError):
                if self.value(f'location.href != {left!r} && document.readyState == "complete"'):
                    return
            time.sleep(0.2)
        raise TimeoutError("the browser did not go back")

    def value(self, expression):
        """That of some JavaScript, after the page has had two frames to settle."""
        wait = "await new Promise(requestAnimationFrame);" * 2
        found = self.send(
            "script.evaluate",
            expression=f"(async () => {{ {wait} return JSON.stringify([{expression}]) }})()",
            target={"context": self.tab},
            awaitPromise=True,
        )
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])[0]

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        actions = [{"type": "key", "id": "keyboard", "actions": keys}]
        self.send("input.performActions", context=self.tab, actions=actions)


@contextmanager
def started(name, profile):
    with (_chromium if name == "chromium" else _firefox)(profile) as browser:
        yield browser


@contextmanager
def _listening(words, announcement):
    """A program that listens on a free port of this machine, and says which."""
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        try:
            yield next(found[1] for line in run.stdout if (found := re.search(announcement, line)))
        finally:
            run.terminate()


@contextmanager
def _chromium(profile):
    with _listening([PROGRAMS["chromium"], "--port=0"], r"successfully on port (\d+)") as port:
        flags = [*CHROMIUM_FLAGS, f"--user-data-dir={profile}"]
        options = {"binary": shutil.which("chromium"), "args": flags}
        wanted = {"alwaysMatch": {"webSocketUrl": True, "goog:chromeOptions": options}}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        sessions = f"http://127.0.0.1:{port}/session"
        with direct.open(sessions, json.dumps({"capabilities": wanted}).encode()) as reply:
            session = json.load(reply)["value"]
        try:
            with connect(
                session["capabilities"]["webSocketUrl"], proxy=None, max_size=None
            ) as socket:
                yield Browser(socket)
        finally:
            end = urllib.request.Request(f"{sessions}/{session['sessionId']}", method="DELETE")
            direct.open(end).close()


@contextmanager
def _firefox(profile):
    lines = (f'user_pref("{key}", {json.dumps(x)});\n' for key, x in FIREFOX_PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    words = [PROGRAMS["firefox"], "--headless", "--no-remote", "--profile", profile]
    with (
        _listening([*words, "--remote-debugging-port=0"], r"listening on (ws://\S+)") as address,
        connect(f"{address}/session", proxy=None, max_size=None) as socket,
    ):
        browser = Browser(socket)
        browser.send("session.new", capabilities={})
        yield browser
