"""Making a game into a program that needs no Python, with PyInstaller."""

from pathlib import Path

# For the engine's own use: none of this is public.
__all__: list[str] = []


def hook_folders() -> list[str]:
    """PyInstaller asks for these, through the entry point `pyinstaller40`."""
    return [str(Path(__file__).with_name("hooks"))]
