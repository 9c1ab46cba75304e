# SPDX-License-Identifier: GPL-2.0-only
"""The test machine: Debian's kernels on QEMU with a PMU model.

See docs/internals/test-machine.md.
"""

from pathlib import Path

HERE = Path(__file__).resolve().parent.parent
CHECKOUT = HERE.parent.parent


class MachineError(Exception):
    """A failure whose text is all that the user needs."""
