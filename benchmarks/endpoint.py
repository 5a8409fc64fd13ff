"""The options with which a benchmark names a real model."""

import argparse
import json

QUIET = "[watch]\nsettle_seconds = 0\n[lint]\nreview_tokens = 0\n[notify]\nenabled = false\n"


def add_options(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--base-url", default="https://api.openai.com/v1")
    parser.add_argument("--model", required=required)
    parser.add_argument("--api-key-env", default="")


def model_table(options: argparse.Namespace) -> dict:
    values = {"base_url": options.base_url, "name": options.model, "api_key_env": options.api_key_env}
    return values | {"concurrency": 1, "timeout_seconds": 3600}


def settings(options: argparse.Namespace) -> str:
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in model_table(options).items())
    return QUIET + "[model]\n" + "".join(lines)
