"""Remote stores on loopback, and a proxy that makes one seem far away."""

import asyncio
import contextlib
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from bench.harness.process import BenchError, Command
from bench.projects.catalog import REPOSITORY

HOST = "127.0.0.1"
PROGRAMS = REPOSITORY / "build/servers/usr"

# sccache asks whether a folder exists before it writes there, with a method that nginx lacks.
FOLDER_EXISTS = (
    '<D:multistatus xmlns:D="DAV:"><D:response><D:href>/</D:href><D:propstat><D:prop>'
    "<D:getlastmodified>Thu, 01 Jan 2026 00:00:00 GMT</D:getlastmodified>"
    "<D:resourcetype><D:collection/></D:resourcetype></D:prop>"
    "<D:status>HTTP/1.1 200 OK</D:status></D:propstat></D:response></D:multistatus>"
)
NGINX_CONFIG = """
daemon off; master_process off; pid pid; events {{}}
http {{
  access_log off; sendfile on;
  client_body_temp_path body; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
  scgi_temp_path t;
  server {{
    listen {host}:{port}; root data;
    dav_methods PUT; create_full_put_path on; client_max_body_size 600m;
    if ($request_method = PROPFIND) {{ return 207 '{folder_exists}'; }}
  }}
}}
"""


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def _serving(command: Command, folder: Path, port: int) -> Iterator[int]:
    if not Path(command[0]).exists():
        raise BenchError(f"{command[0]} does not exist. bench/run unpacks it on Debian.")
    log = folder / "log"
    with log.open("w") as out, subprocess.Popen(command, cwd=folder, stdout=out, stderr=out) as run:
        try:
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex((HOST, port)) == 0:
                        break
                if run.poll() is not None:
                    raise BenchError(f"{command[0]} did not start:\n{log.read_text()}")
                time.sleep(0.02)
            yield port
        finally:
            run.kill()


def nginx(folder: Path) -> contextlib.AbstractContextManager[int]:
    """Gives its port."""
    port = _free_port()
    config = NGINX_CONFIG.format(host=HOST, port=port, folder_exists=FOLDER_EXISTS)
    (folder / "conf").write_text(config)
    command: Command = [PROGRAMS / "sbin/nginx", "-p", folder, "-c", "conf", "-e", "stderr"]
    return _serving(command, folder, port)


def redis(folder: Path) -> contextlib.AbstractContextManager[int]:
    """Gives its port."""
    port = _free_port()
    options = ["--bind", HOST, "--port", str(port), "--save", ""]
    return _serving([PROGRAMS / "bin/redis-server", *options], folder, port)


class DelayProxy:
    """Adds to each round trip, TCP's handshake included, and counts the bytes of both ways."""

    def __init__(self, server_port: int, round_trip_seconds: float) -> None:
        self.bytes = 0
        self._server_port = server_port
        self._round_trip = round_trip_seconds
        self._stop = asyncio.Event()

    @contextlib.contextmanager
    def running(self) -> Iterator[int]:
        """Gives its port."""
        listener = socket.create_server((HOST, 0))
        with asyncio.Runner() as runner:
            loop = runner.get_loop()
            thread = threading.Thread(target=runner.run, args=[self._serve(listener)])
            thread.start()
            try:
                yield listener.getsockname()[1]
            finally:
                loop.call_soon_threadsafe(self._stop.set)
                thread.join()

    async def _serve(self, listener: socket.socket) -> None:
        async with await asyncio.start_server(self._attend, sock=listener):
            await self._stop.wait()

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.sleep(self._round_trip)
        far_reader, far_writer = await asyncio.open_connection(HOST, self._server_port)
        await asyncio.gather(self._relay(reader, far_writer), self._relay(far_reader, writer))

    async def _relay(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        later = asyncio.get_running_loop().call_later
        with contextlib.suppress(ConnectionError):
            while data := await source.read(1 << 20):
                self.bytes += len(data)
                later(self._round_trip / 2, sink.write, data)
        later(self._round_trip / 2, sink.close)
