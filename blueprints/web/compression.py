"""Pages and assets are gzipped for clients that ask. Downloads are sent as they are."""

from flask import Flask, Response, request
from flask_compress import Compress


def install(app: Flask) -> None:
    # Over plain HTTP, which is how phones reach many shops, browsers ask for nothing better.
    app.config.update(COMPRESS_ALGORITHM="gzip", COMPRESS_STREAMS=False, COMPRESS_REGISTER=False)
    compress = Compress(app)

    @app.after_request
    def compressed(response: Response) -> Response:
        # Another site could ask for many pages, and guess an address in them from their sizes.
        if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            return response
        return compress.after_request(response)
