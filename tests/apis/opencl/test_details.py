from harness import built, row

PROGRAM = built("apis/opencl/details")


def test_launch_shapes(trace):
    variants = row(trace(PROGRAM, "shapes").report["kernels"], name="bump", count=4)["variants"]
    assert row(variants, grid=[4, 3, 1], block=[8, 2, 1], count=3)
    assert row(variants, grid=[100, 1, 1], block=None, count=1)


def test_programs_under_one_name_are_told_apart_in_the_same_way_on_every_run(trace):
    first, second = (
        {each["program"]: each["count"] for each in row(report["kernels"], name="set")["variants"]}
        for report in (trace(PROGRAM, "programs").report, trace(PROGRAM, "programs").report)
    )
    assert sorted(first.values()) == [1, 2]
    assert first == second


def test_maps_have_a_direction_and_unmaps_a_time(trace_unharmed):
    transfers = trace_unharmed(PROGRAM, "maps").report["transfers"]
    assert row(transfers, direction="map", count=4, bytes=1500, bytes_to_host=1300)
    assert row(transfers, direction="unmap", count=3, timed=3, bytes=700, bytes_to_device=600)


def test_a_private_attribute_looked_up_as_a_kernel_is_a_probe(trace_unharmed):
    report = trace_unharmed(PROGRAM, "asks_for_kernels").report
    assert row(report["calls"], name="clCreateKernel", errors=2)
    assert row(report["findings"], rule="failed_call")["count"] == 1
