"""Finds SWI-Prolog, and installs conda-forge's into the user's cache where there is none."""

import logging
import os
import platform
import shutil
from pathlib import Path

from engines.base import Unavailable

SERIES = "9.2"  # of the SWI-Prolog that is installed
MACOS_APP = Path("/Applications/SWI-Prolog.app")
_ADVICE = (
    "Install SWI-Prolog with `brew install swi-prolog` or `sudo apt-get install swi-prolog-nox`, "
    "or from https://www.swi-prolog.org/download/stable"
)

logger = logging.getLogger(__name__)


def find() -> Path | None:
    """The `swipl` on PATH, or else that of the macOS app, or else the one installed earlier."""
    if on_path := shutil.which("swipl"):
        return Path(on_path)
    if in_app := shutil.which("swipl", path=MACOS_APP / "Contents/MacOS"):
        return Path(in_app)
    return _folder() / "env/bin/swipl" if (_folder() / "complete").exists() else None


def check() -> None:
    """Raise `Unavailable` unless `obtain` has a `swipl` to give."""
    if find():
        return
    if os.environ.get("NOUGHTS_NO_INSTALL", "") not in ("", "0"):
        raise Unavailable(f"There is no swipl on PATH, and NOUGHTS_NO_INSTALL is set. {_ADVICE}")
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise Unavailable(f"There is no swipl on PATH. {_ADVICE}")


def obtain() -> Path:
    """The `swipl` to use, installed first if need be."""
    check()
    if swipl := find():
        return swipl
    from filelock import FileLock

    folder = _folder()
    try:
        with FileLock(f"{folder}.lock"):
            if not find():  # another process may have installed it while this one waited
                _install(folder)
    except Exception as error:  # rattler's exceptions share no narrower base
        raise Unavailable(
            f"Could not install SWI-Prolog into {folder}: {error}\n{_ADVICE}"
        ) from error
    return folder / "env/bin/swipl"


def _install(folder: Path) -> None:
    import asyncio

    logger.warning(
        "There is no swipl on PATH. Installing SWI-Prolog %s from conda-forge (50 MB) "
        "into %s. NOUGHTS_NO_INSTALL=1 turns this off.",
        SERIES,
        folder,
    )
    # A conda environment has its own path built in, so it cannot be renamed into place. Instead
    # the marker is written last, and a folder without one is the remains of an interrupted try.
    if folder.exists():
        shutil.rmtree(folder)
    asyncio.run(_create_environment(folder / "env", folder / "downloads"))
    shutil.rmtree(folder / "downloads")
    (folder / "complete").touch()


async def _create_environment(prefix: Path, downloads: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"],
        [f"swi-prolog {SERIES}.*"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=downloads / "packages", show_progress=False)


def _folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("noughts") / f"swi-prolog-{SERIES}"
