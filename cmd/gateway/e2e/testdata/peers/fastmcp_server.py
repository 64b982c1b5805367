"""Serves an OpenAPI spec with FastMCP: on stdio, or on HTTP if --port is given."""

import argparse
import json
from pathlib import Path

import httpx
import yaml
from fastmcp import FastMCP


def run_server(spec_path: Path, base_url: str, port: int | None) -> None:
    content = spec_path.read_bytes()
    document = yaml.load(content, yaml.CSafeLoader) if spec_path.suffix == ".yaml" else json.loads(content)
    server = FastMCP.from_openapi(document, httpx.AsyncClient(base_url=base_url))
    if port is None:
        server.run("stdio")
    else:
        server.run("http", host="127.0.0.1", port=port, stateless_http=True, json_response=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec_path", type=Path)
    parser.add_argument("base_url")
    parser.add_argument("--port", type=int)
    run_server(**vars(parser.parse_args()))
