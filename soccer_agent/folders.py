"""Where the project keeps what it can rebuild."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return the folder for compiled code, journals and locks."""
    return Path(os.environ.get("SOCCER_CACHE_DIR") or platformdirs.user_cache_dir("soccer-agent"))
