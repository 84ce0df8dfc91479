"""The plugin for uvicorn, and so for FastAPI and any other ASGI application."""
