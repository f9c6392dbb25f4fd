"""A program that fills the device's memory."""

from host_runs import HostRun, python, said

MIB = 2**20


def test_small_buffers_that_do_not_fit_are_refused_and_the_program_goes_on(stint, new_folder, simulate):
    run = HostRun(stint, new_folder("program"))
    program = python("""
        add, held = build(ADD).add, []

        def fill_with(count):
            try:
                while True:
                    buffer = zeros(count)
                    add(queue, (64,), None, buffer, np.uint32(1))
                    held.append(buffer)
            except cl.MemoryError as error:
                say(error.code)

        fill_with(2**19)
        fill_with(2**12)
        if "STINT_EXEC_FOLDER" in os.environ:
            kill_worker()
        say(values(held[0]), values(held[-1]), sum(buffer.size for buffer in held) > 23 * 2**20)
        del held[1:]
        again = zeros(2**21)
        add(queue, (2**21,), None, again, np.uint32(5))
        say(values(again))
    """)
    full = {"gpu": 1, "memory": 1024 * MIB, "usable_memory": 25 * MIB}
    expected = said(run.directly(*program, driver=simulate(**full)))
    assert expected == [-4, -4, [[0, 1], [0, 1], True], [5]]
    assert said(run.run(*program, driver=simulate(**full))) == expected
    assert run.status()["restarts"] == 1
