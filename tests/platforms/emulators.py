"""Windows' Python under Wine, and ARM64's under QEMU, each with a copy of the project."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOME = ROOT / ".venv-platforms"
_ARM_LIBRARIES = Path("/usr/aarch64-linux-gnu")
_LINKER = "x86_64-w64-mingw32-ld"
_DEBIAN = {
    "wine": "wine wine64",
    "xvfb-run": "xvfb",
    "xauth": "xauth",
    Path("/usr/lib/x86_64-linux-gnu/libGL.so.1"): "libgl1 libgl1-mesa-dri",
    _LINKER: "binutils-mingw-w64-x86-64",
    "qemu-aarch64": "qemu-user",
    _ARM_LIBRARIES / "lib/ld-linux-aarch64.so.1": "libc6-arm64-cross",
    _ARM_LIBRARIES / "lib/libstdc++.so.6": "libstdc++6-arm64-cross",
}
# Wine's desktop starts with the first window, and holds that process's pipes open for good.
_ON_A_DESKTOP = (
    "import ctypes, subprocess, sys; ctypes.windll.user32.GetDesktopWindow(); "
    "sys.exit(subprocess.call([sys.executable, *sys.argv[1:]]))"
)


def install_programs():
    if (sys.platform, platform.machine()) != ("linux", "x86_64") or not shutil.which("apt-get"):
        sys.exit("The emulators need Debian or Ubuntu on x86-64.")
    if not shutil.which("micromamba"):
        sys.exit("micromamba is missing. It fetches conda-forge's Pythons: put it on PATH.")
    missing = [names for file, names in _DEBIAN.items() if not _is_installed(file)]
    if missing:
        apt = ["sudo", "apt-get"] if os.getuid() else ["apt-get"]
        _run(*apt, "update", "-qq")
        _run(*apt, "install", "-y", "-qq", "--no-install-recommends", *" ".join(missing).split())
    _from_conda_forge(HOME / "tools", "linux-64", "uv")


class Emulator:
    """`python(...)` runs its Python in its copy of the project."""

    def __init__(self):
        self.home = HOME / self.name
        self.prefix, self.project = self.home / "python", self.home / "project"
        ours = ("PYTHON", "PYTEST", "VIRTUAL_ENV", "CI", "DISPLAY", "WAYLAND_DISPLAY")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}

    def prepare(self):
        _from_conda_forge(self.prefix, self.conda_platform, f"python={self.version}")
        _copy_project(self.project)
        stamp, wanted = self.home / "installed.toml", ROOT / "pyproject.toml"
        if not (stamp.exists() and _project_table(stamp) == _project_table(wanted)):
            print("Installing the libraries ...", flush=True)
            self.install()
            shutil.copy(wanted, stamp)

    def python(self, *arguments):
        """Its exit status. Under Wine, Python starts only if its output is a pipe."""
        with subprocess.Popen(
            [*self.command, *arguments],
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            while output := process.stdout.read1():
                sys.stdout.buffer.write(output)
                sys.stdout.flush()
        return process.returncode

    def _install_wheels(self, *what):
        # Unlike pip, uv reads requirements as the other platform would.
        target = "--python-platform", self.wheel_platform, "--python-version", self.version
        place = "--python", sys.executable, "--target", self.prefix / self.site
        _run(HOME / "tools/bin/uv", "pip", "install", "--quiet", *target, *place, *what)


class Windows(Emulator):
    name, title = "windows", "Windows x86-64, under Wine"
    conda_platform, wheel_platform = "win-64", "x86_64-pc-windows-msvc"
    # Python 3.12 asks more of WMI than Wine 8 has.
    version, site = "3.11", "Lib/site-packages"

    def __init__(self):
        super().__init__()
        # Windows always has a screen.
        screen = "xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"
        # Wine's own processes start with its own C library, and are ended before their screen is.
        start = "wineserver --persistent; WINEDLLOVERRIDES='mscoree=;mshtml=;ucrtbase=b' wineboot"
        script = f'{start} >/dev/null 2>&1; wine "$@"; status=$?; wineserver --kill; exit $status'
        wine = "sh", "-c", script, "sh"
        self.command = [*screen, *wine, self.prefix / "python.exe", "-c", _ON_A_DESKTOP]
        self.environment |= {
            "WINEPREFIX": str(self.home / "wine"),
            "WINEDEBUG": "-all",
            # Microsoft's own C library, which comes with that Python, and no dialogs.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": f"Z:{self.prefix}/Library/bin".replace("/", "\\"),
        }

    def install(self):
        _run("wine", "winecfg", "-v", "win10", env=self.environment)
        # Libraries written in Rust want this one, which Wine 8 has under an older name.
        exports = self.home / "bcryptprimitives.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        library = self.home / "wine/drive_c/windows/system32/bcryptprimitives.dll"
        if not library.exists():
            _run(_LINKER, "--shared", "--entry=0", "--output", library, exports)
        # Where a built game finds it, as on Windows. Wine's own lacks what NumPy needs.
        # A new file, since Wine's own processes are still running from the old one.
        (runtime := library.with_name("ucrtbase.dll")).unlink(missing_ok=True)
        shutil.copyfile(self.prefix / "ucrtbase.dll", runtime)
        self._install_wheels("--requirements", self.project / "pyproject.toml", "--extra", "dev")
        offline = "--no-deps", "--no-index", "--no-build-isolation", "--no-warn-script-location"
        if self.python("-m", "pip", "--isolated", "install", "-qq", *offline, "-e", "."):
            sys.exit("The project did not install under Wine.")


class Arm(Emulator):
    name, title = "arm", "Linux ARM64, under QEMU"
    conda_platform, wheel_platform = "linux-aarch64", "aarch64-manylinux_2_28"
    version, site = "3.12", "lib/python3.12/site-packages"

    def __init__(self):
        super().__init__()
        # A common CPU. QEMU's default has every feature there is, and is much slower for it.
        qemu = "qemu-aarch64", "-cpu", "neoverse-n1", "-L", _ARM_LIBRARIES
        self.command = [*qemu, self.prefix / "bin/python3.12"]

    def install(self):
        self._install_wheels("--editable", self.project, "pytest", "hypothesis")


def _run(*command, env=None):
    if subprocess.run(command, env=env, stdin=subprocess.DEVNULL).returncode:
        sys.exit(f"This failed: {' '.join(map(str, command))}")


def _project_table(path):
    return tomllib.loads(path.read_text("utf-8"))["project"]


def _is_installed(file):
    return os.path.exists(file) if isinstance(file, Path) else shutil.which(file)


def _from_conda_forge(prefix, kind, package):
    if not (done := prefix / "complete").exists():
        print(f"Fetching {package} for {kind} ...", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        options = "--quiet", "--yes", "--override-channels", "--channel", "conda-forge"
        _run("micromamba", "create", *options, "--prefix", prefix, "--platform", kind, package)
        done.touch()


def _copy_project(copy):
    """As git checks it out on Windows, where a link is a small file. Compiled code is kept."""
    listing = "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")[:-1]
    wanted = {copy / name: ROOT / name for name in names if os.path.lexists(ROOT / name)}
    for old in list(copy.rglob("*")):
        is_kept = old.parent.name == "__pycache__" or old.parent.suffix == ".egg-info"
        if old.is_file() and old not in wanted and not is_kept:
            old.unlink()
    for target, source in wanted.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            target.write_text(os.readlink(source))
        else:
            shutil.copy2(source, target)
