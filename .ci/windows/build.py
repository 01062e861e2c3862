"""Builds dist/buygate-VERSION-windows.zip: Python, the locked packages, buygate and licences."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib import metadata
from pathlib import Path

import markdown

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PYTHON = "3.13"
STEM = "python" + PYTHON.replace(".", "")

# conda-forge's packages whose libraries Python loads. Windows 10 has the C runtime itself.
LIBRARIES = (
    "bzip2",
    "libexpat",
    "libffi",
    "liblzma",
    "libmpdec",
    "libsqlite",
    "libzlib",
    "openssl",
)
RUNTIME = ("python.exe", "python3.dll", f"{STEM}.dll", "vcruntime140.dll", "vcruntime140_1.dll")
UNUSED = shutil.ignore_patterns(
    *("__pycache__", "ensurepip", "idlelib", "pydoc_data", "site-packages", "test", "turtle*"),
    *("venv", "*tkinter*", "_test*", "*_test.pyd", "xxlimited*", "*.ico"),
)
LAUNCHER = r"""@if not exist "%~dp0python\python.exe" echo Extract the whole zip file first. & pause & exit /b 1
@"%~dp0python\python.exe" "%~dp0python\launcher.py" {action} %*
"""  # noqa: E501
GUIDES = {"windows.md": ("Guide.html", "en"), "windows.zh.md": ("使用指南.html", "zh-Hans")}
GUIDE = """<!doctype html><html lang="{language}"><meta charset="utf-8"><title>buygate</title>
<style>body {{ font: 1rem/1.6 system-ui; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }}
td, th {{ border-top: 1px solid #ccc; padding: .4rem; text-align: left }}</style>
{body}"""


def build(scratch: Path) -> Path:
    folder = scratch / "buygate"
    python, packages = folder / "python", folder / "python/packages"
    for_windows = create_python(scratch, "windows", "--platform", "win-64")
    # Only the same version of Python can compile for it.
    for_here = create_python(scratch, "here") / "bin/python"

    copy_python(for_windows, python)
    shutil.copytree(for_windows / "Lib", library := scratch / "library", ignore=UNUSED)
    # Explorer unzips slowly, file by file, so the standard library stays one file.
    compile_all(for_here, library, "-b")
    for source in library.rglob("*.py"):
        source.unlink()
    shutil.make_archive(str(python / STEM), "zip", library)
    # With this file, Python ignores any other Python and its variables.
    (python / f"{STEM}._pth").write_text(f"{STEM}.zip\n.\npackages\n")

    install_packages(packages)
    compile_all(for_here, packages)
    shutil.copy(HERE / "launcher.py", python)
    for action in ("buygate", "restore", "new-password"):
        (folder / f"{action}.cmd").write_text(LAUNCHER.format(action=action), newline="\r\n")
    write_guides(folder)
    write_licences(folder / "licences", for_windows, packages)

    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    name = ROOT / "dist" / f"buygate-{version}-windows"
    return Path(shutil.make_archive(str(name), "zip", scratch, folder.name))


def create_python(scratch: Path, name: str, *options: str) -> Path:
    command = ["micromamba", "create", "--quiet", "--yes", "--root-prefix", scratch / "mamba"]
    command += ["--prefix", scratch / name, "--override-channels", "--channel", "conda-forge"]
    environment = os.environ | {"CONDA_OVERRIDE_WIN": "10"}
    subprocess.run([*command, *options, f"python={PYTHON}"], env=environment, check=True)
    return scratch / name


def conda_record(prefix: Path, name: str) -> dict:
    [record] = (prefix / "conda-meta").glob(f"{name}-[0-9]*.json")
    return json.loads(record.read_text())


def copy_python(prefix: Path, target: Path) -> None:
    """All in one folder, where Windows looks first for a library."""
    shutil.copytree(prefix / "DLLs", target, ignore=UNUSED)
    files = [file for name in LIBRARIES for file in conda_record(prefix, name)["files"]]
    for file in (*RUNTIME, *filter(re.compile(r"Library/bin/[^/]+\.dll").fullmatch, files)):
        shutil.copy(prefix / file, target)


def install_packages(target: Path) -> None:
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps"]
    install += ["--target", target, "--link-mode", "copy", "--python-version", PYTHON]
    install += ["--python-platform", "x86_64-pc-windows-msvc"]
    locked = ["--only-binary", ":all:", "--requirement", ROOT / "requirements.lock"]
    subprocess.run([*install, *locked], check=True)
    subprocess.run([*install, "--no-cache", ROOT], check=True)
    # Scripts and these records name paths of the machine that builds.
    shutil.rmtree(target / "bin")
    for record in target.glob("*.dist-info/direct_url.json"):
        record.unlink()
    for locale in target.glob("babel/locale-data/*.dat"):  # A thousand files, for other languages.
        if not re.match("root|en|zh", locale.name):
            locale.unlink()


def compile_all(python: Path, folder: Path, *options: str) -> None:
    """So that the first start is as quick as any. Unzipping changes times, so they cannot count."""
    options += ("-q", "-f", "-s", str(folder), "--invalidation-mode", "unchecked-hash")
    subprocess.run([python, "-m", "compileall", *options, folder], check=True)


def write_guides(folder: Path) -> None:
    """To be read before buygate runs. Links to the pages that only the app has become text."""

    def relink(link: re.Match[str]) -> str:
        return f"[{link[1]}]({GUIDES[link[2]][0]})" if link[2] in GUIDES else link[1]

    for source, (name, language) in GUIDES.items():
        text = re.sub(r"\[(.+?)\]\((.+?)\)", relink, (ROOT / "docs" / source).read_text("utf-8"))
        body = markdown.markdown(text, extensions=["tables"])
        (folder / name).write_text(GUIDE.format(language=language, body=body), "utf-8")


def write_licences(folder: Path, prefix: Path, packages: Path) -> None:
    """A folder for each part. One without a licence stops the build."""
    parts = {"htmx": [packages / "static/vendor/htmx.LICENSE"]}
    for name in ("python", "vc14_runtime", *LIBRARIES):
        record = conda_record(prefix, name)
        texts = Path(record["extracted_package_dir"], "info/licenses").glob("*")
        parts[f"{name}-{record['version']}"] = list(texts)
    for package in metadata.distributions(path=[str(packages)]):
        if package.name != "buygate":
            files = [file for file in package.files or () if ".dist-info" in file.parts[0]]
            texts = [f for f in files if re.search("(?i)licen[cs]e|copying|notice", str(f))]
            parts[f"{package.name}-{package.version}"] = [packages / file for file in texts]
    for part, texts in parts.items():
        (folder / part).mkdir(parents=True)
        for text in texts:
            shutil.copy(text, folder / part)
        if part.startswith("libsqlite"):
            (folder / part / "LICENSE.txt").write_text("SQLite is in the public domain.\n")
        elif not texts:
            sys.exit(f"{part} comes with no licence.")


if __name__ == "__main__":
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on PATH, to fetch conda-forge's Python for Windows.")
    with tempfile.TemporaryDirectory(prefix="buygate-windows-") as temporary:
        print(build(Path(temporary)))
