"""A stand-in for the pool of workers, for tests that are not about processes, which are slow to start."""

from tuisniff.core.workers.child import run


class InProcess:
    def __init__(self, most=None, *, prepare=None, **options):
        if prepare:
            prepare()

    def results(self, jobs):
        for key, job in jobs:
            yield key, run(job)

    async def deliver(self, jobs, to):
        for key, outcome in self.results(jobs):
            to(key, outcome)
