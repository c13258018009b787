"""The host memory that checking takes: for each live block, and over ten million launches."""

from concurrent.futures import ThreadPoolExecutor

from figures import Estimate, print_heading, print_row, verdict
from harness import NATIVE, Bench, Variant

BLOCKS = 200_000
BYTES_LIMIT = 200
LAUNCHES = 10_000_000
# The native run only shows whether the driver grows by itself.
NATIVE_LAUNCHES = LAUNCHES // 10
# A tenth of a byte for each launch.
FLAT_KIB = 1000
SIZES = {"small": "256 bytes each", "mixed": "1 byte to 5 MiB"}


def measure(bench: Bench) -> None:
    program = bench.build("memory_use.cu")

    def growth(work: str, count: int, variant: Variant) -> int:
        before, after = map(int, bench.output([program, work, str(count)], variant).split())
        return after - before

    # Nothing here is timed, so the runs may overlap.
    with ThreadPoolExecutor() as pool:
        launches = pool.submit(growth, "launches", LAUNCHES, bench.checked())
        print_heading(f"host memory: bytes more than natively, for each of {BLOCKS:,} live blocks")
        for work, title in SIZES.items():
            native, checked = pool.map(growth, [work] * 2, [BLOCKS] * 2, [NATIVE, bench.checked()])
            each = Estimate((checked - native) / BLOCKS, None)
            print_row(title, each.text(".0f"), verdict(each, BYTES_LIMIT))
        native_kib = growth("launches", NATIVE_LAUNCHES, NATIVE) / 1024
        kib = Estimate(launches.result() / 1024, None)
    print_heading("host memory: KiB of growth after the first tenth of the launches")
    print_row(f"native, {NATIVE_LAUNCHES:,}", f"{native_kib:,.0f}")
    print_row(f"fast, {LAUNCHES:,}", kib.text(",.0f"), verdict(kib, FLAT_KIB))
