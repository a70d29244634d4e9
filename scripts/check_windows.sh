#!/usr/bin/env bash
# Run the Windows wheels under Wine, as on a laptop that has neither a connection nor the Visual C++ runtime.
# For Linux, with wine, MinGW's binutils, micromamba, Chromium and the checkout's own .venv (`make .venv/installed`).
#
#     scripts/check_windows.sh WORK_FOLDER [install|core|workbench|neural]...
#
# The default is every part. WORK_FOLDER keeps the installation, so that a later run can leave out `install`.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/..")
mkdir -p "$1"
work=$(realpath "$1")
parts=("${@:2}")
python=$work/laptop/Scripts/python.exe
for_windows=(--quiet --only-binary :all: --platform win_amd64 --python-version 3.11)
# `n` rules out Wine's own stand-ins for the Visual C++ runtime.
export WINEDEBUG=-all WINEPREFIX=$work/prefix WINEDLLOVERRIDES="ucrtbase=n,b;msvcp140,vcomp140=n;mscoree,mshtml="
export KMP_AFFINITY=disabled  # Intel's OpenMP would ask for the processors' layout, which Wine cannot give.
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
cd "$checkout"

fail() { echo "FAILED: $*" >&2; exit 1; }
pip() { .venv/bin/python -m pip "$@"; }
windows() { wine "$@" </dev/null 2>&1 | cat; }  # Wine gives a program usable streams only if they are pipes.
install_from_stick() { windows "$python" -m pip install --quiet --no-compile --no-index --find-links "$work/stick" "$@"; }
windows_tests() { windows "$python" -m pytest -q -p no:cacheprovider "$@"; }

install() {
    # Python 3.12 needs a call that Wine 8 lacks. python.org's Python does not bring the files that are deleted here.
    [[ -d $work/python ]] || micromamba create --quiet --yes --prefix "$work/python" --platform win-64 -c conda-forge python=3.11
    find "$work/python" \( -iname "msvcp140*.dll" -o -iname "vcomp140.dll" \) -delete
    windows winecfg -v win10
    # Wheels that are written in Rust get random bytes from a library that Windows has and Wine 8 lacks.
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$work/random.def"
    x86_64-w64-mingw32-ld --shared -e 0 "$work/random.def" -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

    pip download "${for_windows[@]}" --dest "$work/stick" ".[demo,runtime]" msvc-runtime pytest hypothesis httpx2 python-docx
    pip wheel --quiet --no-deps --wheel-dir "$work/stick" . odfpy
    windows "$work/python/python.exe" -m venv "$work/laptop"
    install_from_stick "tinkuy[demo,runtime]" pytest hypothesis httpx2 python-docx odfpy
    install_from_stick --force-reinstall --no-deps tinkuy
    ! windows "$python" -c "import numba" >/dev/null || fail "this Python has a Visual C++ runtime of its own"
}

core() {
    windows_tests -m "not slow" tests/{files,storage,training,statistical,released} tests/cli/test_{commands,translate_files}.py \
        tests/faults/test_{failed_writes,surroundings}.py tests/review/test_taking_back.py
}

workbench() {  # The browser and the tests stay on Linux, and only the server is Windows'.
    mkdir -p "$work/practice"
    (cd "$work/practice" && rm -f corpus.xlsx plantas.docx && windows "$python" "$checkout/scripts/practice_files.py")
    SERVE_WITH="wine $work/laptop/Scripts/tinkuy.exe" \
        .venv/bin/python -m pytest -qs tests/workbench/test_{setup,tutorial}.py -k "buttons_lead or is_retrained" 2>&1 | cat
}

neural() {
    pip install --quiet uv --target "$work/uv"
    "$work/uv/bin/uv" pip compile --quiet pyproject.toml --extra neural --python-platform windows --python-version 3.11 \
        --constraint <(echo "torch==2.13.0") --output-file "$work/packages.txt" >/dev/null
    pip download "${for_windows[@]}" --dest "$work/stick" --no-deps --requirement "$work/packages.txt"
    install_from_stick "tinkuy[neural]"
    windows_tests tests/neural/test_neural_training.py -k "scores_worse or replaced_while"
}

((${#parts[@]})) || parts=(install core workbench neural)
for part in "${parts[@]}"; do
    echo "== $part"
    "$part"
done
