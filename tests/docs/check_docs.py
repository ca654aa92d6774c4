"""check_docs.py BUILD_DIRECTORY: tries every snippet and reference of the manual on an installation
of that build. docs/testing.md says what a new snippet needs."""

import sys
import tempfile
from pathlib import Path

import compile_snippets
import references
import run_commands
from installation import Installation
from pages import SOURCE, Page, manual

CHECKS = {
    "c": compile_snippets.c,
    "cmake": compile_snippets.cmake,
    "cpp": compile_snippets.cpp,
    "fortran": compile_snippets.fortran,
    "glsl": compile_snippets.glsl,
    "json": compile_snippets.json_text,
    "python": compile_snippets.python,
    "sh": run_commands.shell,
}
EXCEPTED = {"text": "Diagrams, formulas and samples of output"}

# Pages with one fault each, and a part of the complaint that each must draw.
PLANTED = {
    "```c\nnrm_plan_destory(plan);\n```": "nrm_plan_destory",
    "```c\nnrm_options wrong = {.wieght = NRM_WEIGHT_AREA};\n```": "wieght",
    "```fortran\nnrm_options(wieght=1)\n```": "wieght",
    "```sh\nnormalis normals in.obj -o out.obj --creese 30\ntrue\n```": "--creese",
    "```sh\nscripts/bench --rose plan\n```": "no --rose",
    "```sh\ncmake -B build -DNORMALIS_MPY=ON\n```": "no NORMALIS_MPY",
    "```sh\nbuild/tests/core/core_absent\n```": "no core_absent",
    "```cobol\nSTOP RUN.\n```": "cannot be checked",
    "Run:\n\n    normalis demo\n": "cannot be checked",
    "`normalis veiw`": "normalis veiw",
    "`src/core/absent.c`": "no src/core/absent.c",
    "[a](absent.md)": "dead link",
    "[a](building.md#absent)": "dead link",
}


def faults(page, installation):
    yield from references.links(page, installation)
    yield from references.inline_code(page, installation)
    for language, check in CHECKS.items():
        if page.written_in(language):
            yield from check(page, installation)
    for snippet in page.snippets:
        if snippet.language not in CHECKS | EXCEPTED:
            known = ", ".join(CHECKS | EXCEPTED)
            yield f"{snippet.place}: cannot be checked. Fence it as one of {known}"


def main():
    pages = manual()
    with tempfile.TemporaryDirectory() as work:
        installation = Installation(Path(sys.argv[1]).resolve(), Path(work))
        found = [fault for page in pages for fault in faults(page, installation)]
        for text, complaint in PLANTED.items():
            planted = Page(SOURCE / "docs/planted.md", text)
            if not any(complaint in fault for fault in faults(planted, installation)):
                found.append(f"A planted fault went unnoticed:\n{text}")
    readme, _, *topics = pages
    unlisted = [page for page in topics if f"(docs/{page.path.name})" not in readme.prose]
    found += [f"{page.path}: the README does not list it" for page in unlisted]
    count = sum(len(page.snippets) for page in pages)
    print(*found, f"{len(pages)} pages, {count} snippets, {len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
