"""Compiles the snippets of each language. Each function yields the faults of one page."""

import json
import re
from pathlib import Path

from pages import SOURCE

HERE = Path(__file__).resolve().parent
FILE_SCOPE = re.compile(
    r"^#.*\n|^(?!(?:if|for|while|switch|else)\b)\w[\w *]+[ *]\w+\([^;{]*\) \{\n(?:.*\n)*?\}\n",
    re.MULTILINE,
)


def compile_text(installation, place, name, text, command):
    folder = installation.new_folder()
    (folder / name).write_text(text)
    return installation.faults(place, f"{command} {name}", folder)


def c(page, installation):
    """Directives and functions stay at file scope. The rest goes into one function, in nested
    blocks, so that a snippet sees what earlier ones declare and may declare it again."""
    snippets = page.written_in("c")
    outside = inside = ""
    for snippet in snippets:
        for part in FILE_SCOPE.finditer(snippet.text):
            line = snippet.line + snippet.text.count("\n", 0, part.start())
            outside += f'#line {line} "{page.path}"\n{part[0]}'
        rest = FILE_SCOPE.sub(lambda part: "\n" * part[0].count("\n"), snippet.text)
        inside += f'{{\n#line {snippet.line} "{page.path}"\n{rest}'
    text = f"{outside}void snippets(void) {{\n{inside}{'}' * len(snippets)}}}\n"
    command = (
        "$CC -std=gnu11 -fsyntax-only -Wall -Wextra -Werror -Wno-unused -Wno-unused-parameter "
        f"$MPI_FLAGS -I$prefix/include -DPAGE_{page.path.stem.upper().replace('-', '_')} "
        f"-include '{HERE}/declarations.h'"
    )
    yield from compile_text(installation, page.path, "page.c", text, command)


def cpp(page, _):
    """The only C++ is the benchmarks', so a snippet quotes lines that their build compiles."""
    sources = "".join(path.read_text() for path in SOURCE.glob("bench/*.cpp"))
    for snippet in page.written_in("cpp"):
        if any(line.split("//")[0].strip() not in sources for line in snippet.text.splitlines()):
            yield f"{snippet.place}: not a quotation from bench/"


def fortran(page, installation):
    for snippet in page.written_in("fortran"):
        use = re.compile(r"^use\b.*\n", re.MULTILINE)
        body = re.sub(r"(?m)^(?=nrm_options\()", "options = ", use.sub("", snippet.text))
        text = "".join(use.findall(snippet.text) or ["use normalis\n"]) + (
            "implicit none\ninteger, parameter :: n = 3, m = 1\ninteger :: status\n"
            f"type(nrm_options) :: options\nblock\n{body}end block\nend\n"
        )
        command = "$FC -std=f2018 -fsyntax-only -I$prefix/include/normalis/fortran"
        yield from compile_text(installation, snippet.place, "snippet.f90", text, command)


def glsl(page, installation):
    for snippet in page.written_in("glsl"):
        text = f"#version 330\nin vec2 stored;\nvoid main() {{\n{snippet.text}}}\n"
        yield from compile_text(installation, snippet.place, "a.frag", text, "glslangValidator")


def cmake(page, installation):
    """Generating a project resolves every target. tests/package builds such projects, and fetches
    from git."""
    for snippet in page.written_in("cmake"):
        folder = installation.new_folder()
        (folder / "app.c").touch()
        (folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.21)\nproject(user C)\n"
            "add_executable(app app.c)\nadd_executable(solver app.c)\n"
            + re.sub(r"<[\w ]+>", "placeholder", snippet.text)
        )
        command = f"cmake -B build -DFETCHCONTENT_SOURCE_DIR_NORMALIS='{SOURCE}'"
        yield from installation.faults(snippet.place, command, folder)


def parse(snippets, parser):
    for snippet in snippets:
        try:
            parser(snippet.text)
        except (SyntaxError, ValueError) as error:
            yield f"{snippet.place}: {error}"


def json_text(page, _):
    yield from parse(page.written_in("json"), lambda text: json.loads(text.replace(", ...", "")))


def python(page, _):
    """run_python.py runs them, where the package and NumPy are installed."""
    yield from parse(page.written_in("python"), lambda text: compile(text, page.path, "exec"))
