"""Runs the shell snippets, on small files that have the names which they use."""

import re
import shutil

from pages import SOURCE
from references import command_faults

# Commands that are not run, and why. Their paths and options must still exist.
EXCEPTED = {
    r"scripts/(run|test|package)$": "scripts/fresh-machine runs them, in a root of their own",
    r"(sudo )?scripts/fresh-machine": "It needs root, and runs this test",
    r"(cmake|ctest|cpack) ": "They build and install the project, as CI and tests/package do",
    r"(sudo )?apt-get install ": "It changes the system",
    r"pip ": "scripts/test python installs in each of these ways",
    r"micromamba |LD_LIBRARY_PATH=/opt/assimp": "They need another assimp, from the network",
    r"scripts/bench|.*\bbench/": "Benchmarks take minutes; tests/bench checks their results",
    r"(build/)?tests/": "CTest runs these programs",
}

REWRITTEN = {
    # By default even one small room takes seconds to light.
    "normalis level ": "normalis level --samples 1 ",
    "mpirun -n ": f"'{SOURCE}/tests/mpi/launch.sh' ",
}

# The first pattern that matches the name of an input says how to make the file "$1".
RECIPES = {
    r".*\.gz": 'normalis normals "$room" -o "${1%.gz}" && gzip -k "${1%.gz}"',
    r"level\.glb": 'normalis level "$room" -o "$1" --density 1',
    r".*\.(obj|ply|stl|off|dxf|gltf|glb)": 'normalis normals "$room" -o "$1"',
    r".*\.pgm": 'cp "$source/tests/fuzz/seeds/raw.pgm" "$1"',
    r"(bump|height).*\.png": 'cp "$source/tests/cases/heightmap_16bit_gentle_ramp.png" "$1"',
    r".*\.png": 'normalis terrain "$source/tests/fuzz/seeds/raw.pgm" -o "$1"',
    r".*\.txt": 'echo 0.5 0.5 0.5 >"$1"',
    r".*\.c": 'cp "$source/tests/package/consumer/consumer.c" "$1"',
    r".*\.f90": 'cp "$source/examples/buoyancy.f90" "$1"',
}
FILE_NAME = re.compile(r"(-o |> ?)?(?<![^\s>])([\w-]+(?:\.\w+)+)(?!\S)")


def commands(snippet):
    lines = snippet.text.replace("\\\n", "").splitlines()
    return [command for line in lines if (command := re.sub(r"(^|\s+)#.*", "", line))]


def make_inputs(script):
    """A script that makes each file which this one names before it writes it."""
    lines = [f"source='{SOURCE}' room='{SOURCE}/tests/docs/room.obj'"]
    seen = set()
    for written, name in FILE_NAME.findall(script):
        recipes = [recipe for pattern, recipe in RECIPES.items() if re.fullmatch(pattern, name)]
        if recipes and not written and name not in seen:
            lines.append(f'set -- {name}; [[ -e "$1" ]] || {{ {recipes[0]}; }}')
        seen.add(name)
    return "\n".join(lines)


def like_a_checkout(page, installation):
    folder = installation.new_folder()
    shutil.copytree(SOURCE / "docs/images", folder / "docs/images")
    for made in "build", "scripts", "out":
        (folder / made).mkdir()
    (folder / "build/release").symlink_to(".")
    (folder / "build/examples").symlink_to(installation.build / "examples")
    for command in "build/normalis", "scripts/run":
        (folder / command).symlink_to(installation.prefix / "bin/normalis")
    for lights in page.written_in("json")[:1]:
        (folder / "lights.json").write_text(lights.text)
    return folder


def shell(page, installation):
    folder = like_a_checkout(page, installation)
    for snippet in page.written_in("sh"):
        script = ""
        for command in commands(snippet):
            if any(re.match(pattern, command) for pattern in EXCEPTED):
                yield from command_faults(snippet.place, command, installation)
            else:
                script += f"{command}\n"
        for written, run in REWRITTEN.items():
            script = script.replace(written, run)
        script = f"{make_inputs(script)}\nset -x\n{script}"
        yield from installation.faults(snippet.place, script, folder)
