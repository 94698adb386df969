# Sourced after venv.sh. Installs what the tests need and pip cannot supply: the ZBar library, a browser, and other
# people's readers of PDF and SVG.

install_system_packages() {
    local missing=() as_root=(env)
    "$VENV/bin/python" -c 'import pyzbar.pyzbar' 2>/dev/null || missing+=(libzbar0)
    command -v chromium >/dev/null || missing+=(chromium)
    command -v gs >/dev/null || missing+=(ghostscript)
    command -v pdftoppm >/dev/null || missing+=(poppler-utils)
    command -v rsvg-convert >/dev/null || missing+=(librsvg2-bin)
    command -v xmllint >/dev/null || missing+=(libxml2-utils)
    if ((${#missing[@]} == 0)); then return; fi

    local remedy="The tests need ${missing[*]} (Debian's names). Install that with your package manager and run again."
    command -v apt-get >/dev/null || die "$remedy"
    if ((EUID != 0)); then as_root=(sudo env); fi
    "${as_root[@]}" apt-get update || die "$remedy"
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}" ||
        die "$remedy"
}
