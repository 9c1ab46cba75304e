# SPDX-License-Identifier: GPL-2.0-only
"""The linter of checks that cannot fail. `syntax` reads shell code, and `rules` judges it."""
