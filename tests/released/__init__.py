"""What each release stored, as VERSION.tar.xz. make.py says what that is."""

import shutil
from pathlib import Path

ARCHIVES = Path(__file__).parent
RELEASES = sorted(path.name.removesuffix(".tar.xz") for path in ARCHIVES.glob("*.tar.xz"))


def unpacked(release, folder):
    shutil.unpack_archive(ARCHIVES / f"{release}.tar.xz", folder, filter="data")
    return folder
