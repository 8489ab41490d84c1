"""Just enough of GCS's JSON API for `make test`. CI runs the same tests against fake-gcs-server too."""

import base64
import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

import google_crc32c

from tests.commit import loopback


class GcsStandIn(loopback.Server):
    def __init__(self):
        super().__init__(_Handler)
        # For each bucket, each object's resource and bytes.
        self.buckets = {}


class _Handler(loopback.Handler):
    def serve(self, body):
        url = urlsplit(self.path)
        query = parse_qs(url.query)
        if url.path == "/storage/v1/b":
            self.server.buckets[json.loads(body)["name"]] = {}
            return self.reply(200, body)
        bucket, name = re.search(r"/b/([^/]+)(?:/o/?(.*))?", url.path).groups("")
        objects = self.server.buckets.get(bucket)
        if objects is None or (name and unquote(name) not in objects):
            return self.reply_json(404, {"error": {"code": 404, "message": "Not Found"}})
        if self.command == "POST":
            return self.upload(objects, body, create=query.get("ifGenerationMatch") == ["0"])
        if not name:
            return self.reply_json(200, {"items": [resource for resource, _ in list(objects.values())]})
        resource, data = objects[unquote(name)]
        if query.get("alt") == ["media"]:
            return self.reply(200, data, [("Content-Type", resource["contentType"])])
        return self.reply_json(200, resource)

    def upload(self, objects, body, *, create):
        boundary = b"--" + self.headers.get_boundary().encode()
        resource, data = (part.partition(b"\r\n\r\n")[2][:-2] for part in body.split(boundary)[1:3])
        crc32c = base64.b64encode(google_crc32c.Checksum(data).digest()).decode()
        resource = {"contentType": "application/octet-stream", **json.loads(resource), "crc32c": crc32c}
        entry = resource, data
        if not create:
            objects[resource["name"]] = entry
        elif objects.setdefault(resource["name"], entry) is not entry:
            return self.reply_json(412, {"error": {"code": 412, "message": "Precondition Failed"}})
        return self.reply_json(200, resource)

    def reply_json(self, status, value):
        self.reply(status, json.dumps(value).encode(), [("Content-Type", "application/json")])
