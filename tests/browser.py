"""The fixture `browser`, which checks a page in headless Chromium through the DevTools protocol on a pipe."""

import base64
import json
import shutil
import subprocess
from pathlib import Path

import pytest

LAPTOP, PHONE = 1280, 375

_FLAGS = (
    "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe"
)

# Figures are drawn at 130 dots an inch, so at 72/130 of their size a point of their lettering is one pixel.
_MEASURE = """({
    text: document.body.innerText,
    width: document.documentElement.scrollWidth,
    font: Math.min(...[...document.querySelectorAll("p, td, th, figcaption")]
        .map(each => parseFloat(getComputedStyle(each).fontSize)), 99),
    scales: [...document.images].map(each => each.naturalWidth ? each.width / each.naturalWidth * 130 / 72 : 0),
})"""


class Browser:
    def __init__(self, process):
        self._process, self._calls, self._unread, self._events, self._session = process, 0, b"", [], {}
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self._call(f"{domain}.enable")

    def __call__(self, page):
        """Assert that a page is quiet, self-contained and readable at both widths, and return its visible text."""
        address = Path(page).resolve().as_uri()
        for width in (LAPTOP, PHONE):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width == PHONE}
            self._call("Emulation.setDeviceMetricsOverride", **size)
            self._events.clear()
            self._call("Page.navigate", url=address)
            while not self._seen("Page.loadEventFired"):
                self._receive()
            found = self._call("Runtime.evaluate", expression=_MEASURE, returnByValue=True)["result"]["value"]

            asked = [event["request"]["url"] for event in self._seen("Network.requestWillBeSent")]
            assert not [url for url in asked if url != address and not url.startswith("data:")], "requests"
            assert not self._seen("Page.javascriptDialogOpening"), "a dialog opened"
            noise = self._seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
            assert not noise, f"console: {noise}"
            assert found["width"] <= width, f"the page is {found['width']} pixels wide on a screen of {width}"
            assert found["font"] >= 14, "small text"
            assert all(scale > 0.99 for scale in found["scales"]), f"a figure is too small to read at {width} pixels"
        return found["text"]

    def screenshot(self, path):
        """Save the last page, at a phone's width."""
        Path(path).write_bytes(
            base64.b64decode(self._call("Page.captureScreenshot", captureBeyondViewport=True)["data"])
        )

    def _seen(self, *methods):
        return [event["params"] for event in self._events if event.get("method") in methods]

    def _send(self, method, **parameters):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        return self._calls

    def _call(self, method, **parameters):
        number = self._send(method, **parameters)
        while (message := self._receive()).get("id") != number:
            pass
        assert "result" in message, message
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1()
            assert chunk, "Chromium has quit"
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        self._events.append(message := json.loads(text))
        if message.get("method") == "Page.javascriptDialogOpening":
            self._send("Page.handleJavaScriptDialog", accept=False)
        return message


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """browser(path) checks an HTML file and gives its text; the test is skipped where there is no Chromium."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    flags = [*_FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]  # a request is seen, and goes nowhere
    flags.append(f"--user-data-dir={tmp_path_factory.mktemp('chromium')}")
    # Chromium takes the protocol on descriptors 3 and 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", chromium, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
