"""`--terrain auto` against a server on loopback, with tiles laid out as Copernicus GLO-30's."""

import fcntl
import json
import os
import signal
import ssl
import struct
import subprocess
import termios
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import rasterio
from test_terrain import FAR_ZONES, fly

SQUARES = [(49, 9), (49, 10), (50, 9), (50, 10)]
PLAN = ["plan", "--zones", FAR_ZONES, "--terrain", "auto", "--json"]
INLAND = [*PLAN, "--from", "49.97,9.96", "--to", "49.98,9.97"]
OFFSHORE = [*PLAN, "--from", "49.5,8.99", "--to", "49.5,9.01"]


def name(south, west):
    return f"Copernicus_DSM_COG_10_N{south:02}_00_E{west:03}_00_DEM"


HOME = name(49, 9)


def hills(lats, lons):
    """Made-up ground: hills round the corner where the four tiles meet, and a plain beyond."""
    north, east = np.clip(lats - 50, -0.05, 0.05), np.clip(lons - 10, -0.05, 0.05)
    return 300 + 30 * np.sin(north * 200) + 40 * np.sin(east * 150)


@pytest.fixture(scope="session")
def tiles(tmp_path_factory):
    """Each tile's bytes. It lacks its south row and east column, and is narrower from 50° north."""
    path, made = tmp_path_factory.mktemp("copernicus") / "tile.tif", {}
    for south, west in SQUARES:
        width = 3600 if south < 50 else 2400
        lats, lons = south + 1 - np.arange(3600) / 3600, west + np.arange(width) / width
        transform = rasterio.Affine(
            1 / width, 0, west - 0.5 / width, 0, -1 / 3600, south + 1 + 0.5 / 3600
        )
        shape = {"width": width, "height": 3600, "count": 1, "dtype": "float32", "crs": 4326}
        layout = {"compress": "deflate", "predictor": "yes", "blocksize": 1024, "level": 1}
        with rasterio.open(
            path, "w", "COG", transform=transform, resampling="nearest", **shape, **layout
        ) as raster:
            raster.update_tags(AREA_OR_POINT="Point")
            raster.write(hills(lats[:, None], lons).astype("float32"), 1)
        with rasterio.open(path) as raster:
            assert raster.tags(ns="IMAGE_STRUCTURE")["PREDICTOR"] == "3" and raster.overviews(1)
        made[name(south, west)] = path.read_bytes()
    return made


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        *_, folder, file = self.path.split("/")
        assert file == f"{folder}.tif"
        self.server.asked.append(folder)
        with suppress(ConnectionError):
            self.server.answer(self, self.server.tiles.get(folder))

    def do_CONNECT(self):
        self.server.asked.append(self.path)
        self.send_error(403)

    def reply(self, body, length=None):
        self.send_response(200)
        if length is not None:
            self.send_header("Content-Length", length)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def honestly(request, tile):
    if tile is None:
        request.send_error(404)
    else:
        request.reply(tile, len(tile))


@contextmanager
def serving(tiles, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.tiles, server.asked, server.answer = tiles, [], honestly
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def server(tiles, cache, monkeypatch):
    """Every test has this server as its address, so that none can reach the real one."""
    for variable in [it for it in os.environ if it.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    with serving(tiles) as server:
        monkeypatch.setenv("WIDEBERTH_TERRAIN_URL", server.url)
        monkeypatch.setenv("WIDEBERTH_TERRAIN_CACHE", str(cache))
        yield server


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def go_offline(server):
    server.shutdown()
    server.server_close()


def error_of(wideberth, *arguments):
    return wideberth(*arguments, status=(2,)).stderr


def test_a_flight_fetches_its_own_tile_once_and_then_works_offline(wideberth, server, tiles, cache):
    first = wideberth(*INLAND)
    assert server.asked == [HOME] and files_in(cache) == [f"{HOME}.tif"]
    assert (cache / f"{HOME}.tif").read_bytes() == tiles[HOME]
    assert "fetching" not in first.stderr
    go_offline(server)
    again = wideberth(*INLAND)
    assert json.loads(again.stdout)["waypoints"] == json.loads(first.stdout)["waypoints"]
    assert "cannot fetch" in error_of(wideberth, *PLAN, "--from", "50.5,9.5", "--to", "50.5,9.6")


def test_a_flight_keeps_its_height_where_four_tiles_meet(wideberth, server):
    waypoints, (lons, lats, amsl) = fly(wideberth, "auto", "49.98,9.9999", "50.02,10.0001")
    assert sorted(server.asked) == sorted(name(*square) for square in SQUARES)
    # The start lies between the last column of one tile and the first of the next.
    start_m = waypoints[0]["amsl_m"] - waypoints[0]["height_m"]
    assert start_m == pytest.approx(hills(49.98, 9.9999), abs=0.08)
    heights = amsl - hills(lats, lons)
    assert heights.min() >= 30 and heights.max() <= 120


@pytest.mark.parametrize("status", [403, 404])
def test_a_missing_tile_may_be_sea(wideberth, server, status):
    server.answer = lambda it, tile: honestly(it, tile) if tile else it.send_error(status)
    message = error_of(wideberth, *OFFSHORE)
    assert name(49, 8) in message and "may be sea" in message and "49.5,8.99" in message
    for _ in ["online", "offline"]:
        done = wideberth(*OFFSHORE, "--missing-is-sea", "--max-height", 400)
        start = json.loads(done.stdout)["waypoints"][0]
        assert start["amsl_m"] == start["height_m"]
        assert done.stderr.count("taken as sea") == 1
        go_offline(server)


def test_what_a_wrong_address_lacked_is_not_sea(wideberth, server):
    with serving({}) as empty:
        assert "may be sea" in error_of(wideberth, *INLAND, "--terrain-url", empty.url)
    go_offline(server)
    assert "cannot fetch" in error_of(wideberth, *INLAND, "--missing-is-sea")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda it, tile: it.reply(tile[:-9000], len(tile)), "broke off"),
        (lambda it, tile: it.reply(tile[:-9000]), "not this tile"),
        (lambda it, _: it.reply(b"<html>Log in to this network</html>"), "not this tile"),
        (lambda it, _: it.reply(b"", 0), "not this tile"),
        (lambda it, _: it.reply(it.server.tiles[name(49, 10)]), "another area"),
        (lambda it, _: it.send_error(503), "503"),
    ],
    ids=["cut", "cut without a length", "a page", "empty", "another tile", "busy"],
)
def test_a_bad_answer_leaves_nothing_and_is_never_sea(wideberth, server, cache, answer, words):
    server.answer = answer
    message = error_of(wideberth, *INLAND, "--missing-is-sea")
    assert words in message and f"{server.url}/{HOME}/{HOME}.tif" in message
    assert files_in(cache) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_download_that_is_stopped_leaves_nothing(binary, server, cache, stop):
    halfway, stopped = threading.Event(), threading.Event()

    def stall(request, tile):
        request.reply(tile[: len(tile) // 2], len(tile))
        halfway.set()
        stopped.wait(30)

    server.answer = stall
    # A process that runs in the background ignores Ctrl-C, and would pass that on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([binary, *INLAND]) as process:
        assert halfway.wait(30)
        process.send_signal(stop)
        assert process.wait(10) == -stop
    stopped.set()
    assert files_in(cache) == []


def test_two_processes_may_fetch_one_tile_at_once(binary, server, tiles, cache):
    both = threading.Barrier(2, timeout=30)
    server.answer = lambda request, tile: (both.wait(), honestly(request, tile))
    processes = [subprocess.Popen([binary, *INLAND], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert files_in(cache) == [f"{HOME}.tif"]
    assert (cache / f"{HOME}.tif").read_bytes() == tiles[HOME]


@pytest.mark.parametrize(
    ("answer", "statuses", "requests"),
    [
        (honestly, {"ok", "bad_input"}, 2),
        (lambda request, _: request.send_error(503), {"bad_input"}, 2),
        (lambda *_: None, {"bad_input"}, 1),
    ],
    ids=["served", "busy", "no answer"],
)
def test_a_batch_asks_once_for_each_tile(wideberth, server, tmp_path, answer, statuses, requests):
    server.answer = answer
    rows = [f"49.5,{lon},49.51,{lon}" for lon in [9.5, 8.5] * 20]
    (tmp_path / "flights.csv").write_text("\n".join(["from_lat,from_lon,to_lat,to_lon", *rows]))
    done = wideberth("batch", "flights.csv", *PLAN[1:-1], "--threads", 4)
    assert {line.split(",")[1] for line in done.stdout.splitlines()[1:]} == statuses
    assert len(server.asked) == requests


def test_a_cached_file_that_is_no_tile_is_fetched_again(wideberth, tiles, cache):
    cache.mkdir()
    (cache / f"{HOME}.tif").write_bytes(b"")
    wideberth(*INLAND)
    assert (cache / f"{HOME}.tif").read_bytes() == tiles[HOME]


def test_the_cache_is_the_platforms_unless_one_is_named(wideberth, tmp_path, monkeypatch):
    wideberth(*INLAND, "--terrain-cache", "named")
    assert files_in(tmp_path / "named") == files_in(tmp_path) == [f"{HOME}.tif"]
    monkeypatch.delenv("WIDEBERTH_TERRAIN_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    wideberth(*INLAND)
    assert len(list((tmp_path / "home").rglob(f"wideberth/terrain/{HOME}.tif"))) == 1
    (tmp_path / "file").touch()
    assert "cannot write to the cache" in error_of(wideberth, *INLAND, "--terrain-cache", "file")


def test_a_proxy_is_used_and_its_refusal_is_not_sea(wideberth, server, tiles, monkeypatch):
    with serving(tiles) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        secure = ["--terrain-url", server.url.replace("http", "https"), "--missing-is-sea"]
        assert "cannot fetch" in error_of(wideberth, *INLAND, *secure)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        wideberth(*INLAND)
        assert (proxy.asked, server.asked) == ([f"127.0.0.1:{server.server_port}"], [HOME])


def test_https_needs_a_certificate_that_the_system_trusts(wideberth, tiles, tmp_path, monkeypatch):
    subprocess.run(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem "
        "-subj /CN=tiles -addext subjectAltName=IP:127.0.0.1 "
        "-addext basicConstraints=critical,CA:FALSE",
        shell=True,
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    with serving(tiles, tls) as secure:
        assert "certificate" in error_of(wideberth, *INLAND, "--terrain-url", secure.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
        wideberth(*INLAND, "--terrain-url", secure.url)
        assert secure.asked == [HOME]


def test_a_terminal_shows_a_progress_bar(binary, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 120, 0, 0))
    shown = b""
    with subprocess.Popen([binary, *INLAND], stdout=subprocess.DEVNULL, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert f"fetching {HOME}".encode() in shown
