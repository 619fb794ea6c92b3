"""The headline figures, each beside its peer from the same run: `python -m benchmarks`."""

from benchmarks import bank_speed, interface, operations, pixels

for benchmark in pixels, bank_speed, interface, operations:
    print(f"\n## {benchmark.__doc__.split(':')[0]}\n", flush=True)
    benchmark.main()
