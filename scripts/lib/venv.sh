# Sourced by every script. Moves to the repository's root and manages the virtual environment, $VENV or .venv.
set -euo pipefail

absolute() { case $1 in /*) echo "$1" ;; *) echo "$PWD/$1" ;; esac; }

die() {
    echo "error: $*" >&2
    exit 1
}

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
VENV=$(absolute "${VENV:-$ROOT/.venv}")
if [[ -n ${COMFYUI_DIR:-} ]]; then COMFYUI_DIR=$(absolute "$COMFYUI_DIR"); fi
cd "$ROOT"

pip() { "$VENV/bin/python" -m pip --disable-pip-version-check "$@"; }

# once NAME INPUTS COMMAND...: run COMMAND, unless it has already succeeded in this environment for the same INPUTS.
once() {
    local stamp=$VENV/.installed-$1 inputs=$2
    shift 2
    if [[ -f $stamp && $(<"$stamp") == "$inputs" ]]; then return; fi
    rm -f "$stamp"
    "$@"
    echo "$inputs" >"$stamp"
}

create_venv() {
    if [[ -x $VENV/bin/pip ]]; then return; fi
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || die "python3 must be Python 3.10 or newer."
    python3 -m venv "$VENV"
    # Keeps git and ruff out of it, whatever it is called.
    echo '*' >"$VENV/.gitignore"
}

# install_project [EXTRA]: an editable install of this checkout.
install_project() {
    create_venv
    once "project${1:+-$1}" "$ROOT $(cksum pyproject.toml requirements.txt)" pip install -e ".${1:+[$1]}"
}
