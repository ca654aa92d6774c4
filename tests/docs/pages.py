"""Takes the manual's pages apart into snippets and prose."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"^ *```(?P<language>.*)\n(?P<fenced>(?:.*\n)*?) *```$|(?<=\n\n)(?P<indented>(?: {4}.*\n)+)",
    re.MULTILINE,
)


@dataclass
class Snippet:
    place: str
    line: int
    language: str
    text: str


class Page:
    def __init__(self, path, text=None):
        self.path = path
        text = path.read_text() if text is None else text
        self.prose = BLOCK.sub("", text)
        self.snippets = []
        for block in BLOCK.finditer(text):
            body = "indented" if block["indented"] else "fenced"
            line = text.count("\n", 0, block.start(body)) + 1
            code = textwrap.dedent(block[body])
            self.snippets.append(Snippet(f"{path}:{line}", line, block["language"] or "", code))

    def written_in(self, language):
        return [snippet for snippet in self.snippets if snippet.language == language]


def manual():
    paths = [SOURCE / "README.md", SOURCE / "CHANGELOG.md", *sorted(SOURCE.glob("docs/*.md"))]
    return [Page(path) for path in paths]
