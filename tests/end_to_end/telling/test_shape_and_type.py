"""--shape and --type read a flat buffer as NumPy's view and reshape do."""

import numpy as np
import pytest

from program_runs import COUNTING, ProgramRun

FLAT = np.arange(48, dtype=np.float32)


@pytest.mark.also_on_wine
def test_views(stint):
    np.save(stint.logs / "flat.npy", FLAT.view(np.uint8))
    for flags, expected in [
        ({"type": "float"}, FLAT),
        ({"shape": "6,8", "type": "float32"}, FLAT.reshape(6, 8)),
        ({"shape": "3,4", "type": "float4"}, FLAT.reshape(3, 4, 4)),
        ({"shape": "3,4", "type": "float3"}, FLAT.reshape(3, 4, 4)[..., :3]),
        ({"shape": "12,16"}, FLAT.view(np.uint8).reshape(12, 16)),
        ({"type": "ulong2"}, FLAT.view(np.uint64).reshape(12, 2)),
    ]:
        stint("export", "flat.npy", "flat", "out.npy", **flags)
        found = np.load(stint.logs / "out.npy")
        assert (found.dtype, found.tolist()) == (expected.dtype, expected.tolist()), flags


def test_what_does_not_fit_is_refused(stint):
    np.save(stint.logs / "flat.npy", FLAT)
    np.save(stint.logs / "odd.npy", FLAT[:3])
    assert "--shape 3,4,4" in stint("inspect", "flat.npy", shape="3,4", exits=2).err
    assert "no whole number" in stint("inspect", "odd.npy", type="double", exits=2).err
    for shape in ["7,7", "0", "48,", "6x8", "", f"{2**62},4", "-6,-8"]:
        stint("export", "flat.npy", "flat", "out.npy", shape=shape, exits=2)
    assert "like 512,512" in stint("inspect", "flat.npy", shape="6x8", exits=2).err
    assert "float4" in stint("inspect", "flat.npy", type="float5", exits=2).err
    assert not (stint.logs / "out.npy").exists()


def test_a_programs_buffer_becomes_a_picture(stint, scratch):
    run = ProgramRun(stint, scratch / "work")
    supervisor = run.start(*COUNTING, 0)
    run.has_saved(supervisor, "add.ramp")
    run.command("stop")
    assert "--shape" in run.command("export", "add.ramp", "ramp.png", exits=2).err
    run.command("export", "add.ramp", "ramp.png", shape="25,40")
    assert np.frombuffer((run.cwd / "ramp.png").read_bytes(), ">u4", 2, 16).tolist() == [40, 25]

    assert "--buffer" in run.command("inspect", shape="25,40", exits=2).err
    steps = run.command("inspect", buffer="add.counts", json=True).json()["values"][0]
    np.save(run.cwd / "ramp.npy", np.arange(1000, dtype=np.float32).reshape(25, 40) + steps)
    answer = run.command("inspect", buffer="add.ramp", shape="25,40", against="ramp.npy", json=True).json()
    assert answer["buffers"][0]["shape"] == [25, 40] and answer["differences"][0]["same"]
