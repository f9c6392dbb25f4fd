"""Where Stint's programs are, and how they are started: natively or under Wine."""

import contextlib
import ctypes
import fcntl
import os
import shutil
import subprocess
from pathlib import Path

from processes import Process

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
NATIVE = BUILD / "release/bin/stint"
WINDOWS = BUILD / "windows/bin/stint.exe"
WINE = shutil.which("wine") or shutil.which("wine64", path="/usr/lib/wine")
WINE_SERVER = shutil.which("wineserver") or shutil.which("wineserver", path="/usr/lib/wine")
DEVICE = os.environ.get("STINT_TEST_DEVICE")


def as_arguments(flags):
    """{"stop_after": "1s", "json": True, "set": ["a=1", "b=2"], "dir": None} as a command line."""
    arguments = []
    for name, values in flags.items():
        for value in values if isinstance(values, list) else [values]:
            if value is not None and value is not False:
                arguments += ["--" + name.replace("_", "-"), *([] if value is True else [value])]
    return arguments


def randomize_addresses(is_on):
    """Debian's Wine has no preloader. Now and then a random heap lies where it must map, and it exits 1 in silence."""
    ctypes.CDLL(None).personality(0 if is_on else 0x40000)


def wine_environment():
    """Makes the prefix if it is missing, and keeps its slow-starting server up between commands."""
    prefix = BUILD / "wine"
    environment = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "LC_ALL": "C.UTF-8",
    }
    with (BUILD / "wine.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        prefix.mkdir(exist_ok=True)
        # This fails, harmlessly, if the server is up already.
        subprocess.run([WINE_SERVER, "-p30"], env=os.environ | environment, **quiet)
        subprocess.run([WINE, "cmd", "/c", "exit"], env=os.environ | environment, check=True, **quiet)
    return environment


class Stint:
    """Starts `stint` for one test, and ends whatever that test leaves running."""

    def __init__(self, scratch, wine=False, specialized=False):
        self.command = [WINE, WINDOWS] if wine else [NATIVE]
        self.logs = scratch / ("wine-logs" if wine else "logs")
        self.logs.mkdir()
        self.environment = os.environ | {"XDG_STATE_HOME": str(scratch / "state")}
        # Most tests are about what happens between work-groups. Those of long work-items name a Clang.
        self.environment["STINT_CLANG"] = "none"
        if specialized:
            self.environment.pop("POCL_WORK_GROUP_SPECIALIZATION", None)
        else:
            # PoCL then compiles each kernel once, and not for every shape of launch, which is most of a test's time.
            self.environment.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
        randomize_addresses(not wine)
        self.environment |= wine_environment() if wine else {}
        self.processes = []

    def start(self, *arguments, cwd=None, environment=None, stdin=subprocess.DEVNULL, stderr=None, **flags):
        """`stdin` is a file's path, or what subprocess takes. Other keywords become flags."""
        with contextlib.ExitStack() as files:
            process = Process(
                [str(word) for word in [*self.command, *arguments, *as_arguments(flags)]],
                self.logs / str(len(self.processes)),
                cwd=cwd or self.logs,
                env=self.environment | (environment or {}),
                stdin=files.enter_context(stdin.open("rb")) if isinstance(stdin, Path) else stdin,
                bufsize=0,
                **({} if stderr is None else {"stderr": stderr}),
            )
        self.processes.append(process)
        return process

    def __call__(self, *arguments, exits=0, **options):
        return self.start(*arguments, **options).ends(exits)

    def close(self):
        for process in self.processes:
            process.kill_now()
            if process.stdin:
                process.stdin.close()
