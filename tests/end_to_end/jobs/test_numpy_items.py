"""Complex and structured .npy files load, and are saved as what they were."""

import numpy as np
import pytest

NUMBERS = (np.arange(12) + 1j * np.arange(12, 0, -1)).reshape(3, 4)
PARTICLE = [("kind", "u1"), ("at", [("x", "f4"), ("größe", "f4")]), ("tag", "S3"), ("speeds", "f8", (2,))]
MOVING = """
typedef struct { uchar kind; float x, size; char tag[3]; double speeds[2]; } Particle;
kernel void move(global Particle* all) { all[get_global_id(0)].x += all[get_global_id(0)].speeds[1]; }
"""


def assert_same(found, right):
    assert found.dtype == right.dtype and found.shape == right.shape and (found == right).all()


def test_lengths_of_complex_numbers(written):
    run = written(
        """
        source = "kernels.cl"
        buffers.z = { file = "z.npy" }
        buffers.out = { type = "float", shape = ["z.size"] }
        stage = [{ kernel = "k", global = "z.size" }]
        """,
        "kernel void k(global const float2* z, global float* out) { out[get_global_id(0)] = length(z[get_global_id(0)]); }",
    )
    np.save(run.job.folder / "z.npy", np.complex64([3 + 4j, 6 + 8j]))
    run.run()
    np.testing.assert_allclose(run.results()["out"], [5, 10], rtol=1e-6)


@pytest.mark.parametrize(
    "saved, more",
    [
        (np.complex64(NUMBERS), 'tiles.buffers = ["z", "twice"]'),
        (np.asfortranarray(NUMBERS.astype(">c16")), 'steps = { count = 1, record = ["z"] }'),
    ],
    ids=["tiled", "converted and recorded"],
)
def test_complex_results(written, saved, more):
    run = written(
        f"""
        source = "kernels.cl"
        buffers.z = {{ file = "z.npy", type = "complex64" }}
        buffers.twice = {{ type = "complex64", shape = ["z.rows", "z.cols"] }}
        stage = [{{ kernel = "turn", global = "{'tile.rows * z.cols' if 'tiles' in more else 'z.size'}" }}]
        {more}
        """,
        """kernel void turn(global float2* z, global float2* twice) {
             const size_t i = get_global_id(0);
             twice[i] = 2 * z[i];
             z[i] = (float2)(-z[i].y, z[i].x);
           }""",
    )
    np.save(run.job.folder / "z.npy", saved)
    run.run()
    turned = np.complex64(1j * NUMBERS if "tiles" in more else [1j * NUMBERS])
    assert_same(run.results()["z"], turned)
    assert_same(run.results()["twice"], np.complex64(2 * NUMBERS))
    assert_same(run.export("z"), turned)
    run.command("inspect", buffer="z", against="exported.npy")


def moving(written, particles, kernels=MOVING, **keys):
    more = "".join(f", {key} = {value!r}" for key, value in keys.items())
    run = written(
        f"""
        source = "kernels.cl"
        buffers.all = {{ file = "all.npy"{more} }}
        stage = [{{ kernel = "move", global = "all.size" }}]
        """,
        kernels,
    )
    np.save(run.job.folder / "all.npy", particles)
    return run


@pytest.mark.also_on_wine
@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize("last_name", ["speeds", "速度'\""])
def test_structs_come_back_with_their_fields(written, last_name):
    particles = np.zeros((2, 3), np.dtype([*PARTICLE[:3], (last_name, "f8", (2,))], align=True), order="F")
    particles["kind"], particles["tag"] = 7, b"abc"
    particles[last_name] = np.arange(12).reshape(2, 3, 2)
    run = moving(written, particles)
    run.run()
    particles["at"]["x"] += particles[last_name][..., 1]
    assert_same(run.results()["all"], particles)


def test_struct_of_floats_suits_a_vector(written):
    points = np.array([(1, 2), (3, 4), (5, 6)], [("x", "f4"), ("y", "f4")])
    run = moving(written, points, "kernel void move(global float2* all) { all[get_global_id(0)].y *= 2; }")
    run.run()
    points["y"] *= 2
    assert_same(run.results()["all"], points)
    np.save(run.job.folder / "all.npy", np.array([(1, 2), (3, 4), (5, 6)], [("y", "f4"), ("x", "f4")]))
    assert "buffers.all.file" in run.run(exits=2).err


@pytest.mark.parametrize(
    "dtype, keys, word",
    [
        (PARTICLE, {}, "align=True"),
        (np.dtype(PARTICLE, align=True), {"type": "float"}, "Leave `type` out"),
        ([("x", ">f4")], {}, "big-endian"),
        ([("x", "O")], {}, "object"),
        ("c8", {"type": "int"}, "complex"),
        ("f4", {"type": "complex64"}, "complex"),
    ],
)
def test_items_that_do_not_fit(written, dtype, keys, word):
    assert word in moving(written, np.zeros(8, dtype), **keys).run(exits=2).err


def test_changes_keep_the_fields(written):
    points = np.array([(1, 2), (3, 4)], [("x", "f4"), ("y", "f4")])
    run = moving(written, points, "kernel void move(global float2* all) { all[get_global_id(0)].x = 0; }")
    run.job.edit("job.toml", "stage =", 'steps.count = "forever"\nstage =')
    supervisor = run.start()
    run.stop_after_a_step(supervisor)
    np.save(run.job.folder / "all.npy", points.view([("y", "f4"), ("x", "f4")]))
    assert "dtype" in run.command("import", "all", "all.npy", exits=2).err
    assert "[('y'" in run.run(exits=2, amend=True).err
