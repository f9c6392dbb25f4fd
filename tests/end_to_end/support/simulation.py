"""The simulated driver of tests/driver/, whose settings.cpp lists the settings."""

from processes import json_lines
from programs import BUILD

LAYER = BUILD / "release/lib/libstint_simulated_driver.so"

# The resets that show at once. Those that hang take a deadline to show.
QUICK_RESETS = ["error", "zeros", "status", "stale", "abort", "frozen"]

DISCRETE_GPU = {"gpu": 1, "memory": 2**32, "quirks": ["offsets", "ranges"]}


class Driver:
    """Driver(folder, faults=3, kinds=["error", "hang"]) sets STINT_SIM_FAULTS and STINT_SIM_KINDS.

    With trace=True, it also keeps the trace.
    """

    def __init__(self, folder, trace=False, **settings):
        assert LAYER.exists(), f"{LAYER} is not built"
        folder.mkdir()
        self.files = {"journal": folder / "journal.jsonl"} | (
            {"trace": folder / "trace.jsonl"} if trace else {}
        )
        self.environment = {"OPENCL_LAYERS": str(LAYER)} | {
            f"STINT_SIM_{name.upper()}": ",".join(map(str, value)) if isinstance(value, list) else str(value)
            for name, value in (settings | self.files).items()
        }

    def journal(self, event):
        """The lines of one event: fault, overrun, unplugged, reset, hang, flaw or out_of_memory."""
        return self._read("journal", event)

    def trace(self, event):
        """The lines of one event: build, compile, launch, own_launch, allocate, upload or download."""
        return self._read("trace", event)

    def _read(self, file, event):
        text = self.files[file].read_text() if self.files[file].exists() else ""
        return [line for line in json_lines(text) if line["event"] == event]
