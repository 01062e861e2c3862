"""Connections that a server's threads share."""

from playhouse.pool import PooledDatabase


class Pooling(PooledDatabase):
    """The oldest free connection is lent first, so a quiet server uses one, with a warm cache."""

    def release(self) -> None:
        """Let another thread have this one's connection."""
        super().close()

    def close(self) -> bool:
        """Close this thread's connection, and every one that no thread is using."""
        was_open = bool(super().close())
        self.close_idle()
        return was_open
