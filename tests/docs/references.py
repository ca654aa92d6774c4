"""Checks that what a page links to or names exists: files, headings, identifiers and options."""

import functools
import re

from pages import SOURCE, Page

PATH = re.compile(
    r"(?<![\w/.-])(?:\.ci|bench|bindings|cmake|docs|examples|kernels|scripts|src|tests)/[\w/.*-]*"
)
BUILT = re.compile(r"\bbuild/(?:release/)?((?:bench|examples|tests)\S*)/(\w+)")
IDENTIFIER = re.compile(r"(?:\b|(?<=-D))(?:nrm|NRM|NORMALIS)_\w*[^\W_]\b")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
PROGRAM = re.compile(r"normalis [a-z-]+|scripts/bench")


def anchors(path):
    headings = re.findall(r"^#+ (.*)", Page(path).prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page, _):
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", page.prose):
        name, _, anchor = link.partition("#")
        target = page.path.parent / name if name else page.path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.path}: dead link {link}"


@functools.cache
def identifiers():
    patterns = (
        "include/*/*.h",
        "bindings/fortran/*.f90",
        "src/core/*.c",
        "cmake/*",
        "[!.]*/CMake*.txt",
    )
    paths = [SOURCE / "CMakeLists.txt", *(path for each in patterns for path in SOURCE.glob(each))]
    return {name for path in paths for name in IDENTIFIER.findall(path.read_text())}


@functools.cache
def options(program, installation):
    """Those that its help lists; none if there is no such program."""
    result = installation.run(f"{program} --help", SOURCE)
    return set() if result.returncode else {"--help", *OPTION.findall(result.stdout)}


def command_faults(place, text, installation):
    missing = [path for path in PATH.findall(text) if not any(SOURCE.glob(path.rstrip("/")))]
    missing += [name for name in IDENTIFIER.findall(text) if name not in identifiers()]
    for folder, target in BUILT.findall(text):
        if not (installation.build / folder / f"CMakeFiles/{target}.dir").exists():
            missing.append(target)
    if program := PROGRAM.match(text):
        missing += {"--help", *OPTION.findall(text)} - options(program[0], installation)
    return [f"{place}: no {name}, in `{text}`" for name in missing]


def inline_code(page, installation):
    for text in re.findall(r"`([^`]+)`", page.prose):
        yield from command_faults(page.path, text, installation)
