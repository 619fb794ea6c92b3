"""The figures of docs/performance.md, each beside its peer from the same run: `python -m benchmarks`."""

from benchmarks import bank_speed, keys, operations, pixels, screen, starting

if __name__ == "__main__":
    for benchmark in starting, keys, pixels, screen, bank_speed, operations:
        print(f"\n## {benchmark.__doc__.split(':')[0]}\n", flush=True)
        benchmark.main()
