"""The local console and /api/v3. Only the profiles that opt in import this package."""

from flask import Flask


def install(app: Flask) -> None:
    pass
