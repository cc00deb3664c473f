"""Handing an alarm to the person's `notify` command, and to the service that `notify_url` names."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from featledger.config.loader import learn_own_secrets, read_preferences
from featledger.model.alarms import Alarm
from featledger.model.errors import ConfigError
from featledger.model.secrets import mask
from featledger.model.text import shorten
from featledger.store.crash_log import explain
from featledger.store.page_links import link_to

if TYPE_CHECKING:
    from apprise import Apprise

NOTIFY_SECONDS = 10
_MESSAGE_LENGTH = 600
_MENTION = re.compile(r"@|<(?=[!#])")  # @here, <@U123>, <!channel>


def notify(root: Path, alarm: Alarm, at: float) -> str | None:
    """Tells the person in each way that they have set up. Says what failed, if anything did."""
    try:
        preferences = read_preferences()
    except (ConfigError, OSError) as error:
        return f"No notification was sent: {shorten(mask(str(error)), 200)}"
    learn_own_secrets()
    link, problems = link_to(root), []
    if preferences.notify:
        fields = {"kind": alarm.kind, "message": alarm.message, "id": alarm.id, "key": alarm.key}
        said = {name: value and mask(value) for name, value in fields.items()}
        event = said | {"time": at, "project": str(root), "link": link}
        try:
            problem = _deliver(preferences.notify, json.dumps(event) + "\n")
        except OSError as error:
            problem = str(error)
        if problem:
            problems.append(f"The notify command failed: {shorten(mask(problem), 200)}")
    if preferences.notify_url and (problem := _send(preferences.notify_url, root.name, alarm, link)):
        problems.append(problem)
    return " ".join(problems) or None


def open_service(url: str) -> "Apprise":
    """The service at `notify_url`. No message quotes that URL, since it holds a password."""
    try:
        from apprise import Apprise, AppriseAsset
    except ImportError:
        raise ConfigError("`notify_url` needs Apprise. Install featledger with its `notify` extra.") from None
    service = Apprise(asset=AppriseAsset(app_id="featledger", app_desc="featledger"))
    if not service.add(url):
        raise ConfigError("Apprise cannot read `notify_url`. It should look like ntfys://HOST/TOPIC.")
    return service


def _send(url: str, project: str, alarm: Alarm, link: str | None) -> str | None:
    title = _quiet(f"{project}: {alarm.kind.replace('_', ' ')}")
    body = "\n".join(filter(None, (_quiet(alarm.message), link)))
    try:
        sent = open_service(url).notify(body=body, title=title, body_format="text")
    except Exception as error:  # A job must not end because a message could not be sent.
        return explain(error)
    return None if sent else "The service at `notify_url` could not be reached, or refused the message."


def _quiet(text: str) -> str:
    """The text with no secret, and with a zero-width space inside each mention."""
    return _MENTION.sub("\\g<0>\u200b", shorten(mask(text), _MESSAGE_LENGTH))


def _deliver(command: str, event: str) -> str | None:
    """Run the command at home, where no project can plant a program. Says why it failed, if it did."""
    with TemporaryFile() as said:
        process = subprocess.Popen(
            ["bash", "-c", command],
            cwd=Path.home(),
            stdin=subprocess.PIPE,
            stdout=said,
            stderr=said,
            start_new_session=True,
        )
        try:
            process.communicate(event.encode(), NOTIFY_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return f"it took over {NOTIFY_SECONDS} s"
        said.seek(0)
        return (
            f"exit {process.returncode} {said.read(400).decode(errors='replace')}"
            if process.returncode
            else None
        )
