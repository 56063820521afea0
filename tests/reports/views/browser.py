"""Drives Chromium over its debugging pipe. It can resolve no host, so a page gets no network."""

import base64
import itertools
import json
import os
import select
import subprocess
import time


class Browser:
    def __init__(self, directory, host_rules=""):
        its_input, self.commands = os.pipe()
        self.replies, its_output = os.pipe()
        self.process = subprocess.Popen(
            [
                *("bash", "-c", f'exec chromium "$@" 3<&{its_input} 4>&{its_output}', "-"),
                *("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"),
                *("--remote-debugging-pipe", f"--user-data-dir={directory}", "--hide-scrollbars"),
                *("--disable-background-networking", "--no-proxy-server"),
                f"--host-resolver-rules={host_rules}MAP * ~NOTFOUND",
            ],
            pass_fds=(its_input, its_output),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(its_input)
        os.close(its_output)
        self.numbers, self.unread, self.events, self.session = itertools.count(1), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], 120)[0], "Chromium does not answer"
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        number = next(self.numbers)
        request = {"id": number, "method": method, "params": params} | self.session
        with open(self.commands, "wb", closefd=False) as commands:
            commands.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != number:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, url, scheme="light", width=1280, height=900):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        preference = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[preference])
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())

    def evaluate(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply["exceptionDetails"]
        return reply["result"].get("value")

    def wait_for(self, expression):
        deadline = time.monotonic() + 120
        while not self.evaluate(f"Boolean({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.1)

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)"
        )

    def point_at(self, selector, text=""):
        """Moves the mouse to the first such element whose text starts so."""
        place = self.evaluate(f"""{{
            const found = [...document.querySelectorAll({json.dumps(selector)})]
                .find(each => each.textContent.startsWith({json.dumps(text)}));
            found.scrollIntoView({{block: "center"}});
            const box = found.getBoundingClientRect();
            ({{x: box.x + box.width / 2, y: box.y + box.height / 2}})
        }}""")
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        return place

    def click(self, selector, text=""):
        place = self.point_at(selector, text)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    @property
    def complaints(self):
        return self.seen("Runtime.exceptionThrown") + self.seen("Log.entryAdded")

    def close(self):
        # Chromium ends when its pipe does.
        os.close(self.commands)
        self.process.wait(60)
        os.close(self.replies)
