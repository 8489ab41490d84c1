"""nextpdf schema"""

import json

from nextpdf_cli.cli import output


def schema() -> None:
    """Print the JSON Schema of a manifest."""
    from nextpdf_cli.manifest.schema import manifest_schema

    output.write(json.dumps(manifest_schema(), indent=2) + "\n")
