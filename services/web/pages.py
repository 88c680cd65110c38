"""The pages are static files that call the API with the key that the user signs in with."""

from importlib.resources import files

from fastapi import FastAPI, HTTPException, Response

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def serve_pages(app: FastAPI) -> None:
    content = {file.name: file.read_bytes() for file in (files("edgeproof.services.web") / "static").iterdir()}

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in content:
            raise HTTPException(404, "There is no such file.")
        return Response(content[name], headers=_HEADERS, media_type=_TYPES[name.rpartition(".")[2]])

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return await static("index.html")
