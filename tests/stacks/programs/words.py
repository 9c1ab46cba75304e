# SPDX-License-Identifier: GPL-2.0-only
"""Sorts, encodes, searches and compresses."""

import json
import re
import sys
import zlib

for seed in range(int(sys.argv[1])):
    words = sorted({str(i * seed % 977): [i] for i in range(2000)}.items())
    text = re.sub("7+", lambda found: found[0] * 2, json.dumps(words))
    print(len(json.loads(text.replace("77", "7"))), len(zlib.compress(text.encode())))
