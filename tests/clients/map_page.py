"""Fixtures and gestures for the tests that use the map's page as a person would.

The tests import it before pytest loads it as a plugin, so: PYTEST_DONT_REWRITE
"""

import http.server
import json
import os
import shlex
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PATIENCE_MS = 30_000
# The hash of a style that Playwright adds for a screenshot, and that the page's policy refuses.
SCREENSHOT_STYLE = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA="


def on_path(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"the map's tests need {names[0]} on the PATH; scripts/setup installs it"
    return found


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    """Where downloads arrive. Playwright reports none of Firefox's, so the tests watch this."""
    return tmp_path_factory.mktemp("inbox")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, inbox):
    """Each browser in turn. Neither can look up a host's name."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if request.param == "chromium":
            launched = playwright.chromium.launch(
                executable_path=on_path("chromium", "chromium-browser"),
                args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            )
        else:
            # This channel drives an ordinary Firefox, over WebDriver BiDi.
            launched = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=on_path("firefox-esr", "firefox"),
                downloads_path=inbox,
                firefox_user_prefs={
                    "network.dns.disabled": True,
                    # It would take the keyboard from the page.
                    "browser.download.alwaysOpenPanel": False,
                },
            )
        yield launched
        launched.close()


class TileHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if not self.server.make:
            return self.send_error(503)
        media_type, body = self.server.make(self.path)
        self.send_response(200)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def tile_host():
    """Stands in for the hosts of the base map and the terrain. A test sets what it can `make`."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), TileHandler) as server:
        server.asked, server.make = [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


class Server:
    """`wideberth serve`, which keeps its port through a restart."""

    def __init__(self, command, folder):
        self.command, self.folder, self.port, self.process = command, folder, 0, None

    def start(self, *args):
        command = [str(word) for word in [*self.command, "--port", self.port, *args]]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        self.port = int(self.address.rstrip("/").rpartition(":")[2])

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def processor_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    @contextmanager
    def paused(self):
        """No request is answered meanwhile."""
        self.process.send_signal(signal.SIGSTOP)
        yield
        self.process.send_signal(signal.SIGCONT)


@pytest.fixture
def server(binary, tile_host, tmp_path):
    hosts = ["--tiles", tile_host.url + "/{z}/{x}/{y}.png", "--terrain-url", tile_host.url]
    made = Server([binary, "serve", *hosts, "--terrain-cache", tmp_path / "cache"], tmp_path)
    yield made
    made.stop()


@pytest.fixture
def visit(browser, server, inbox, tmp_path):
    """Opens a tab, and for the first starts the server with the given options.

    A script error, a request to another machine or a download that is not expected fails the test.
    """
    contexts, faults = [], []

    def open_tab(*args, **device):
        if not contexts:
            server.start(*args)
            usual = {"viewport": {"width": 1100, "height": 800}}
            contexts.append(browser.new_context(**usual | device))
        page = contexts[0].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda it: SCREENSHOT_STYLE in it.message or faults.append(it))
        page.on("request", lambda it: "//127.0.0.1:" in it.url or faults.append(it.url))
        if browser.browser_type.name == "chromium":
            page.on("download", lambda it: it.path().rename(inbox / it.suggested_filename))
        page.goto(server.address)
        expect(page.locator("#zone-key li").first).to_be_attached()
        return Tab(page, tmp_path, inbox)

    yield open_tab
    for context in contexts:
        context.close()
    for path in inbox.iterdir():
        faults.append(path.name)
        path.unlink()
    assert not faults, faults


class Tab:
    """One tab of the browser, with the map in it."""

    def __init__(self, page, folder, inbox):
        self.page, self.folder, self.inbox = page, folder, inbox
        self.result, self.command = page.locator("#result"), page.locator("#command")
        self.files, self.notices = page.locator("#files"), page.locator("#notices")
        self.download_notes = page.locator("#saved")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def field(self, name):
        return self.page.get_by_role("textbox", name=name)

    def enter(self, name, text):
        self.field(name).fill(text)
        self.field(name).press("Enter")

    def unfold(self, summary):
        self.page.locator("summary", has_text=summary).click()

    def go_to(self, task):
        self.page.get_by_role("radio", name=task).check()

    def shows(self, words):
        """Waits for a result with `words` that is not out of date."""
        expect(self.page.locator('#result[aria-busy="false"]')).to_contain_text(words)

    def type_stops(self, start, goal):
        self.enter("Start", start)
        self.enter("Goal", goal)
        expect(self.command).to_contain_text(f"--from {start} --to {goal}")

    def pin(self, name):
        return self.page.get_by_title(f"{name}: drag it").locator("div")

    def click_map(self, *places):
        for x, y in places:
            self.page.locator("#map").click(position={"x": x, "y": y})

    def click_zone(self, name):
        label = self.page.locator(".zone-name", has_text=name)
        expect(label).to_be_visible()
        self.page.mouse.click(*middle(label))

    def find(self, words):
        self.page.get_by_role("searchbox").fill(words)
        self.page.keyboard.press("Enter")
        expect(self.page.locator(".place")).to_be_focused()

    def open(self, *paths, by="Open files…"):
        with self.page.expect_file_chooser() as chooser:
            self.press(by)
        chooser.value.set_files([self.folder / path for path in paths])

    def drop(self, name, text):
        script = """([name, text]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            dispatchEvent(Object.assign(new Event("drop"), {dataTransfer}));
        }"""
        self.page.evaluate(script, [name, text])

    def downloaded(self):
        """Waits for a download, and gives its path."""
        (self.folder / "saved").mkdir(exist_ok=True)
        for _ in range(PATIENCE_MS // 20):
            # Until a file is whole, Firefox keeps an empty one and a .part beside it.
            match list(self.inbox.iterdir()):
                case [path] if path.suffix != ".part" and path.stat().st_size:
                    return path.replace(self.folder / "saved" / path.name)
            self.page.wait_for_timeout(20)
        pytest.fail(f"no download came: {self.download_notes.inner_text()}")

    def save(self, button):
        self.press(button)
        return self.downloaded()

    def download(self, name="QGroundControl .plan"):
        self.page.get_by_label("Format").select_option(label=name)
        return self.save("Download")

    def arguments(self):
        """Those of the command line that the page shows."""
        return shlex.split(self.command.text_content())[1:]

    def stop_polling(self):
        """Makes the page think that it is in the background, where it does not watch the files."""
        self.page.evaluate("() => void Object.defineProperty(document, 'hidden', {value: true})")


def middle(locator):
    return locator.evaluate("""(element) => {
        const {x, y, width, height} = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    }""")


def circle(lat, lon, radius, **properties):
    geometry = {"type": "Point", "coordinates": [lon, lat]}
    return {"type": "Feature", "geometry": geometry, "properties": {"radius": radius} | properties}


def zone_file(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features} | members)


def places_in(plan):
    """The latitude and longitude of each item in a .plan file that has them."""
    items = json.loads(plan.read_text())["mission"]["items"]
    return [tuple(item["params"][4:6]) for item in items if item["params"][4]]
