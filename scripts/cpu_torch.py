"""Install Python and PyTorch's CPU build from conda-forge into a folder: `python cpu_torch.py FOLDER`.

scripts/install runs this on Linux machines with no NVIDIA GPU. It needs py-rattler.
"""

import asyncio
import shutil
import ssl
import sys
import tempfile
from pathlib import Path

import rattler

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# The generic build uses OpenBLAS, which is much smaller than MKL.
PACKAGES = [f"python {PYTHON}.*", "pytorch 2.13.* cpu_generic*"]
UNUSED = ["include/*", "share/doc", "share/info", "share/man", "lib/libompd.so", "lib/libarcher.so*", "**/__pycache__"]
"""Headers, manuals, debuggers' libraries, and bytecode, which Python writes again for what it imports."""


async def install(folder: Path) -> None:
    """Fill `folder`, keeping none of the downloads."""
    folder.mkdir(parents=True)
    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    with tempfile.TemporaryDirectory(dir=folder.parent) as downloads:
        await rattler.install(records, folder, Path(downloads), show_progress=sys.stderr.isatty())


def remove_unused(folder: Path) -> None:
    # Python's own headers stay, for any package that pip must build.
    headers = folder / "include" / f"python{PYTHON}"
    for path in [path for pattern in UNUSED for path in folder.glob(pattern) if path != headers]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def trust_system_certificates(folder: Path) -> None:
    """Make the new Python trust the certificates that this one does, such as a company proxy's."""
    if bundle := ssl.get_default_verify_paths().cafile:
        link = folder / "ssl" / "cert.pem"
        link.unlink(missing_ok=True)
        link.symlink_to(Path(bundle).resolve())


def load_own_cpp_library_first(folder: Path) -> None:
    """Make the new Python load conda-forge's libstdc++ as it starts.

    A process holds only one. If a wheel such as onnxruntime loaded the system's older one first, PyTorch could not
    be imported after it.
    """
    hook = folder / "lib" / f"python{PYTHON}" / "site-packages" / "libstdcxx.pth"
    hook.write_text("import ctypes, sys; ctypes.CDLL(sys.base_prefix + '/lib/libstdc++.so.6')\n")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    asyncio.run(install(target))
    remove_unused(target)
    trust_system_certificates(target)
    load_own_cpp_library_first(target)
