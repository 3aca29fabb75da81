"""The entry point of a kernel that serves one run on its standard streams."""

import os
from pathlib import Path

from IPython.core.async_helpers import get_asyncio_loop

from helpers.execution.channel import MessageChannel
from helpers.execution.kernel.server import serve
from helpers.execution.kernel.shell import get_shell
from helpers.runtime import restrict_io


def main(resources: str) -> None:
    """Serve one run on stdin and stdout. `resources` is the directory of a `Resources`."""
    channel = MessageChannel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    null_device = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # keep whatever the cells read or write off the channel
        os.dup2(null_device, descriptor)
    get_shell()
    get_asyncio_loop()  # on Windows this connects a socket, which the audit hook would deny
    channel.send_reply("ready")
    with restrict_io(Path.cwd()):
        serve(channel, Path(resources))
