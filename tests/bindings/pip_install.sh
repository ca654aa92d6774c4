#!/usr/bin/env bash
# pip_install.sh checkout|wheel|git|without_simde SOURCE_DIRECTORY ENVIRONMENT
# Installs the Python package as a user would, into a temporary folder, and tests it there.
set -euo pipefail
way=$1 source=$2
export PATH=$3/bin:$PATH PYTHONDONTWRITEBYTECODE=1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
offline=(--no-build-isolation --no-deps --no-index --no-cache-dir)

case $way in
checkout)
    package=$source
    ;;
wheel)
    # By way of a source distribution, which must therefore be complete.
    (cd "$source" && python -c "from scikit_build_core import build; build.build_sdist('$work')")
    python -m pip wheel "${offline[@]}" normalis-*.tar.gz
    package=$(echo normalis-*.whl)
    ;;
git)
    package=git+file://$source
    ;;
without_simde)
    if CMAKE_ARGS="-DCMAKE_FIND_ROOT_PATH=$work -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY" \
        python -m pip install "${offline[@]}" --target site "$source" >log 2>&1; then
        exit 1
    fi
    grep "Install libsimde-dev" log
    exit
    ;;
esac

python -m pip install "${offline[@]}" --target site "$package"
export PYTHONPATH=$work/site
python -m pytest -q -p no:cacheprovider "$source/tests/bindings/test_python.py"
python "$source/tests/docs/run_python.py"
# The annotations hold against this NumPy's.
python -m mypy --strict --package normalis
