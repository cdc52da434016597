"""Checks exchanges against GitHub's OpenAPI description, as npm's @octokit/openapi has it."""

import functools
import json
from pathlib import Path

import jsonschema

# What GitHub's documentation says that any call may get; the description lists them for only some.
UNLISTED_STATUSES = {304, 401, 403, 404, 422, 429}
GITEA_PARAMETERS = {"limit"}  # GitHub ignores it


def as_json_schema(node):
    """OpenAPI 3.0 has `nullable` where JSON Schema has a type of its own."""
    if isinstance(node, list):
        return [as_json_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    schema = {key: as_json_schema(value) for key, value in node.items()}
    return {"anyOf": [{"type": "null"}, schema]} if node.get("nullable") is True else schema


class Description:
    def __init__(self, path):
        self.document = json.loads(Path(path).read_text())
        self.checked = set()

    def expand(self, node):
        if isinstance(node, list):
            return [self.expand(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return self.expand(
                functools.reduce(dict.get, node["$ref"].split("/")[1:], self.document)
            )
        return {key: self.expand(value) for key, value in node.items() if key != "examples"}

    @functools.cache  # noqa: B019 (a description lasts as long as the process)
    def operation(self, method, template):
        operation = self.document["paths"].get(template, {}).get(method.lower())
        return operation and as_json_schema(self.expand(operation))

    def mismatches(self, schema, instance):
        key = id(schema), repr(instance)
        if key not in self.checked:
            self.checked.add(key)
            for error in jsonschema.Draft4Validator(schema).iter_errors(instance):
                yield f"{'/'.join(map(str, error.absolute_path))}: {error.message[:300]}"

    def request_problems(self, operation, request):
        known = {p["name"]: p["schema"] for p in operation.get("parameters", [])}
        for name, text in request.query.items():
            if name in known:
                whole = known[name].get("type") == "integer" and text.isdigit()
                yield from self.mismatches(known[name], int(text) if whole else text)
            elif name not in GITEA_PARAMETERS:
                yield f"no parameter is called {name}"
        body = operation.get("requestBody")
        if body and (body.get("required") or request.body is not None):
            schema = body["content"]["application/json"]["schema"]
            yield from self.mismatches(schema, request.body)
            if "properties" in schema:
                unknown = set(request.body or {}) - set(schema["properties"])
                yield from (f"the body has no {key}" for key in unknown)
        elif request.body is not None:
            yield "it takes no body"

    def reply_problems(self, operation, reply):
        response = operation["responses"].get(str(reply.status))
        if not response:
            if reply.status not in UNLISTED_STATUSES:
                yield f"it never answers {reply.status}"
        elif "application/json" in response.get("content", {}):
            yield from self.mismatches(
                response["content"]["application/json"]["schema"], reply.body
            )
        elif reply.body is not None and reply.status < 400:
            yield f"a {reply.status} has no body"

    def problems(self, requests):
        """What is wrong with the requests that reached a route, and with their own replies."""
        for request in requests:
            if not request.template:
                continue
            operation = self.operation(request.method, request.template)
            found = self.request_problems(operation, request) if operation else ["no such call"]
            yield from (f"{request}: {problem}" for problem in found)
            if operation and request.reply and not request.planted:
                found = self.reply_problems(operation, request.reply)
                yield from (f"the reply to {request}: {problem}" for problem in found)


load = functools.cache(Description)
