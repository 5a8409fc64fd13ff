"""Run a vault's daemon at every login. Each command returns the text to print."""

import os
import sys

from wikid.config import CONFIG_NAME, VaultConfig
from wikid.daemon.access import PRIVACY_REMEDY, check_folder, is_running
from wikid.daemon.environment import SECRETS_FILE, key_variables, save_secrets, secrets_file
from wikid.daemon.logbook import last_lines, log_file
from wikid.daemon.managers import manager_for
from wikid.daemon.notify import MACOS_REMEDY
from wikid.errors import WikidError
from wikid.state.files import write_atomically

_INHERITED = ("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR")


def install(config: VaultConfig) -> str:
    manager = manager_for(config)
    check_folder(config.root)
    command = [sys.executable, "-P", "-m", "wikid", "run", "--vault", str(config.root)]
    if config.config_file != config.root / CONFIG_NAME:
        command += ["--config", str(config.config_file)]
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # The service and the commands must agree on the state folder, since it holds their locks.
    environment |= {"WIKID_STATE_DIR": str(config.state_dir.parent), SECRETS_FILE: str(secrets_file(config))}
    by_hand = is_running(config) and not manager.file.exists()
    try:
        config.state_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        secrets = save_secrets(config)
        write_atomically(manager.file, manager.render(command, environment))
    except OSError as error:
        raise WikidError(f"{error.filename} cannot be written: {error.strerror}", "Check its permissions.") from error
    manager.start()
    lines = [f"Installed {manager.file}. wikid now runs for {config.root}, and will at every login."]
    for name in key_variables(config):
        if name in secrets:
            lines.append(f"{name} is saved in {secrets_file(config)}, which only you can read.")
        else:
            lines.append(f"{name} is not set, so the service has no API key. Set it and run this command again.")
    if by_hand:
        lines.append("A daemon was already running for this vault. The service takes over when you stop it.")
    if sys.platform == "darwin" and config.settings.notify.enabled:
        lines.append(MACOS_REMEDY)
    return "\n".join(lines)


def uninstall(config: VaultConfig) -> str:
    manager = manager_for(config)
    secrets_file(config).unlink(missing_ok=True)
    if not manager.file.exists():
        return f"No service is installed for {config.root}."
    manager.remove()
    return f"Removed {manager.file} and its saved keys. The vault is untouched."


def status(config: VaultConfig) -> str:
    manager = manager_for(config)
    running = is_running(config)
    service = f"{manager.name}: {manager.state()}" if manager.file.exists() else "not installed"
    lines = [f"Service: {service}", f"Daemon: {'running' if running else 'not running'}", f"Log: {log_file(config)}"]
    if not running and (failure := "\n".join(last_lines(manager.startup_log, count=2))):
        lines.append(f"It last said: {failure}")
        if "not permitted" in failure:
            lines.append(PRIVACY_REMEDY)
    return "\n".join(lines)


def logs(config: VaultConfig, lines: int = 100) -> str:
    file = log_file(config)
    found = last_lines(file.with_name(f"{file.name}.1"), file, count=lines)
    return "\n".join(found) or f"The daemon has logged nothing for {config.root} yet."
