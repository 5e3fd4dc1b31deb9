class InProcess:
    """Stands in for the benchmark's worker process, whose start takes seconds."""

    def __init__(self, *_, **__):
        pass

    def call(self, seconds, function, *args):
        return function(*args)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass
