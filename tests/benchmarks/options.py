"""What table.py asks of a part. A part that is run by itself measures all its rows."""

import json
import os
import re

_asked = json.loads(os.environ.get("WHORL_BENCH", "{}"))
PEERS, SECONDS, CACHE = _asked.get("peers", True), _asked.get("seconds", 1e9), _asked.get("cache")


def wanted(*names):
    name = "; ".join(names)
    return re.search(_asked.get("rows", ""), name) and not re.search(_asked.get("skip", "$^"), name)
