"""The Compose file, the systemd unit, and the settings for a TLS proxy. No image is built."""

import configparser
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
import yaml

from spamweb.jobs.models import Job
from tests.support import letters, servers
from tests.support.servers import eventually, free_port, require
from tests.support.site import PASSWORD, Site
from tests.support.spamd import spamc, symbols

pytestmark = pytest.mark.once

DOCKER = Path(__file__).parents[2] / "docker"


def compose_config(folder, dot_env):
    shutil.copytree(DOCKER, folder / "docker", ignore=shutil.ignore_patterns(".env"), dirs_exist_ok=True)
    (folder / "docker/.env").write_text(dot_env)
    command = [require("docker-compose", "docker-compose"), "-f", "compose.yaml", "config"]
    return subprocess.run(command, cwd=folder / "docker", capture_output=True, text=True)


def test_the_compose_file_has_no_default_secret_and_its_very_commands_make_a_working_site(tmp_path, postgresql):
    example = (DOCKER / "env.example").read_text()
    assert "set it in .env" in compose_config(tmp_path, example).stderr
    checked = compose_config(tmp_path, example.replace("_PASSWORD=", "_PASSWORD=0a1b2c"))
    assert checked.returncode == 0, checked.stderr

    # Only the addresses differ from a container's.
    web, spamd, redis = free_port(), free_port(), free_port()
    places = {"8000": web, "7830": spamd, "6379": redis, "5432": postgresql.port, "0.0.0.0": "127.0.0.1"}
    places["@redis"] = "@127.0.0.1"
    places["postgresql://spamweb:0a1b2c@postgres:5432/spamweb"] = servers.new_database(postgresql)
    text = re.sub("|".join(sorted(places, key=len, reverse=True)), lambda found: str(places[found[0]]), checked.stdout)
    services = yaml.safe_load(text)["services"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    ours = {name: service for name, service in services.items() if service["image"] == "spamweb:local"}

    def is_healthy(service):
        kind, *command = service["healthcheck"]["test"]
        environment = site.environment | service["environment"] | {"PATH": path}
        return subprocess.run(command, shell=kind == "CMD-SHELL", env=environment, capture_output=True).returncode == 0

    site = Site(tmp_path, **ours["web"]["environment"])
    with ExitStack() as stack:
        stack.enter_context(
            servers.running([*services["redis"]["command"], "--bind", "127.0.0.1"], redis, cwd=tmp_path)
        )
        assert not any(is_healthy(ours[name]) for name in ("web", "spamd", "train"))
        for name, service in ours.items():
            assert service["command"][0] == "spamweb"
            container = site.on_another_host(name, SPAMWEB_DATA_DIR=str(site.data), **service["environment"])
            stack.enter_context(container.serving(command=service["command"][1:]))
        for service in services.values():
            eventually(lambda service=service: is_healthy(service))
        assert {line.split()[1] for line in site.run("health").stdout.splitlines()} > set(Job.Kind.values)

        site.url = f"http://127.0.0.1:{web}"
        site.add_user("ann")
        api = site.program("ann")
        for seed in range(25):
            for label, write in (("ham", letters.ham), ("spam", letters.spam)):
                api.call("POST", f"/feedback?label={label}", data=write(seed))
        eventually(lambda: "BY_MLP" in symbols(spamd, letters.doubtful()))


def test_the_image_copies_all_that_a_wheel_needs_and_does_not_run_as_root():
    lines = (DOCKER / "Dockerfile").read_text().splitlines()
    copied = {name for line in lines if re.match("COPY [^-]", line) for name in line.split()[1:-1]}
    project = tomllib.loads((DOCKER.parent / "pyproject.toml").read_text())
    assert copied >= {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"], "README.md"}
    assert all((DOCKER.parent / name).exists() for name in copied)
    assert [line for line in lines if line.startswith("USER")] == ["USER 10001:10001"]


def test_the_unit_s_command_behind_a_tls_proxy(site):
    unit = configparser.ConfigParser()
    unit.read(DOCKER / "spamweb.service")
    _, *command = shlex.split(unit["Service"]["ExecStart"].replace("783", "0"))
    site.environment["SPAMWEB_PUBLIC_URL"] = public = "https://spam.example.org"
    assert "no issues (0 silenced)" in site.run("django", "check", "--deploy", "--fail-level", "WARNING").stdout
    site.add_user("ann")

    def through_proxy(method, path, client="203.0.113.1", data=None, **headers):
        headers = {"Host": "spam.example.org", "X-Forwarded-For": f"198.51.100.9, {client}"} | headers
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, site.url + path, headers=headers, data=data, allow_redirects=False)

    def sign_in(client, name, password, origin=public):
        form = {"login": name, "password": password, "csrfmiddlewaretoken": "a" * 32}
        return through_proxy("POST", "/login/", client, form, Origin=origin, Cookie=f"spamweb_csrf={'a' * 32}")

    with site.serving("--port", 0, command=command):
        assert f"{public}/setup/" in site.output
        assert spamc(site.spamd_port, b"", "-x", "-K").returncode == 0
        assert "max-age" in through_proxy("GET", "/health/").headers["Strict-Transport-Security"]
        assert through_proxy("GET", "/login/", Host="evil.example").status_code == 400
        assert (
            through_proxy("GET", "/login/", **{"X-Forwarded-Proto": "http"}).headers["Location"] == f"{public}/login/"
        )
        assert sign_in("203.0.113.1", "ann", PASSWORD, "https://evil.example").status_code == 403
        guesses = [sign_in("203.0.113.1", f"user{number}", "a guess").text for number in range(11)]
        assert ["Too many failed" in page for page in guesses] == [False] * 10 + [True]
        signed_in = sign_in("203.0.113.2", "ann", PASSWORD)
        assert re.search(r"spamweb_session=.*Secure", signed_in.headers["Set-Cookie"])
    assert "Failed sign-in from 203.0.113.1" in site.output
    assert "a guess" not in site.output
