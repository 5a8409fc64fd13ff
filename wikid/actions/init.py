"""`wikid init`: create what is missing, and overwrite nothing."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from wikid.config import CONFIG_NAME, VaultConfig
from wikid.errors import ConfigError, VaultError
from wikid.state.files import write_atomically
from wikid.vault import layout

TEMPLATES = Path(__file__).parent / "templates"


class Provider(NamedTuple):
    base_url: str
    key_variable: str = ""


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "ollama": Provider("http://127.0.0.1:11434/v1"),
    "lmstudio": Provider("http://127.0.0.1:1234/v1"),
    "llamacpp": Provider("http://127.0.0.1:8080/v1"),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "deepseek": Provider("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
}


def settings_text(provider: str = "", base_url: str = "", model: str = "", language: str = "") -> str:
    text = (TEMPLATES / CONFIG_NAME).read_text(encoding="utf-8")
    chosen = {"language": language}
    provider = re.sub(r"[\W_]", "", provider.lower())
    if provider not in ("", "none", "extractive") or base_url or model:
        if provider and provider not in PROVIDERS and not base_url:
            raise ConfigError(
                f"wikid knows no provider “{provider}”", f"Choose {', '.join(PROVIDERS)}, or give --base-url."
            )
        if not model:
            raise ConfigError("No model was named", "Add --model, with the name that your provider lists.")
        if base_url and not re.match(r"https?://[^/\s]", base_url):
            raise ConfigError(f"“{base_url}” is not a web address", "Write it like http://127.0.0.1:11434/v1.")
        known = PROVIDERS.get(provider, Provider(base_url) if base_url else PROVIDERS["openai"])
        chosen |= {"base_url": base_url or known.base_url, "name": model}
        # A provider's key is not sent to another address unless the user says so in the settings.
        chosen["api_key_env"] = known.key_variable if base_url in ("", known.base_url) else ""
        text = text.replace("# [model]\n", "[model]\n")
    for key, value in chosen.items():
        if value and (line := re.search(rf'^# {key} = "[^"]*"', text, re.MULTILINE)):
            text = f"{text[: line.start()]}{key} = {json.dumps(value, ensure_ascii=False)}{text[line.end() :]}"
    return text


def create_missing(config: VaultConfig, settings: str = "", *, example: bool = False) -> list[str]:
    """The names of what was created."""
    if why := config.settings.why_read_only:
        raise VaultError(f"The vault is read-only: {why}", f"To write to it, change {config.config_file}.")
    root = config.root
    sources = [root / folder for folder in config.source_folders if not Path(folder).is_absolute()][:1]
    files = {
        config.config_file: (settings or settings_text()).encode(),
        layout.schema_file(root): (TEMPLATES / "schema.md").read_bytes(),
    }
    if example and sources:
        files |= {sources[0] / file.name: file.read_bytes() for file in sorted((TEMPLATES / "example").iterdir())}
    folders = [folder for folder in (*sources, root / layout.ASK, root / layout.WIKI) if not folder.exists()]
    files = {file: content for file, content in files.items() if not file.exists()}
    try:
        for folder in folders:
            folder.mkdir(parents=True)
        for file, content in files.items():
            write_atomically(file, content)
    except OSError as error:
        raise VaultError(
            f"{error.filename} cannot be created: {error.strerror}", "Choose a folder of yours."
        ) from error
    return [config.name_of(path) for path in (*folders, *files)]
