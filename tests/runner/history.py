# SPDX-License-Identifier: GPL-2.0-only
"""What is kept of a suite between runs, in build/test-logs: its logs, duration and last pass."""

import json
import os
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from . import BUILD

FOLDER = BUILD / "test-logs"
KEPT_LOGS = 10


@dataclass(frozen=True)
class Outcome:
    seconds: float
    tests: int
    digest: str | None  # of what was tested, if it passed


class History:
    def __init__(self, suite: str) -> None:
        self._folder = FOLDER / suite.replace("/", "_")
        self._record = self._folder / "last.json"

    def new_log(self) -> Path:
        """A file for this run's output, to which SUITE.tap then leads."""
        self._folder.mkdir(parents=True, exist_ok=True)
        log = self._folder / f"{datetime.utcnow():%Y%m%dT%H%M%S.%f}.tap"
        log.touch()
        for old in sorted(self._folder.glob("*.tap"))[:-KEPT_LOGS]:
            old.unlink(missing_ok=True)
        link = log.with_suffix(".link")
        link.symlink_to(log.relative_to(FOLDER))
        link.replace(FOLDER / f"{self._folder.name}.tap")
        return log

    def last(self) -> Outcome | None:
        try:
            return Outcome(**json.loads(self._record.read_text()))
        except (OSError, ValueError, TypeError):
            return None

    def record(self, outcome: Outcome) -> None:
        draft = self._record.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(asdict(outcome)))
        draft.replace(self._record)
