"""On PYTHONPATH, this makes each worker wait instead of rendering. The rest of the run is the real thing."""

import sys

if "nextpdf_cli.workers.worker" in sys.orig_argv:
    import hashlib
    import time

    from nextpdf_cli.records import Document
    from nextpdf_cli.render import Renderer

    def wait(_renderer, manifest):
        # With a shorter wait, 64 workers would fill two cores, and their jobs would take longer than 16's.
        time.sleep(0.040)
        yield
        # As large as an invoice.
        data = str(manifest.job_id).encode().ljust(36_000)
        return Document(data=data, sha256=hashlib.sha256(data).hexdigest(), page_count=1, engine="waiting")

    Renderer.steps = wait
    Renderer.warm_up = lambda _: None
