"""Starting the processes that help a request."""

import sys
from typing import Any

_NEW_PROCESS_GROUP = 0x200

# For `subprocess.run`. Ctrl-C is for the server, which lets its requests finish.
DEAF_TO_CTRL_C: dict[str, Any] = (
    {"creationflags": _NEW_PROCESS_GROUP}
    if sys.platform == "win32"
    else {"start_new_session": True}
)
