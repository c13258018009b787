# shellcheck shell=bash
# Packages from conda-forge. CONDA_CHANNEL names a mirror of it.

conda_client() {
    command -v micromamba || command -v mamba || command -v conda
}

set_up_rattler() {
    python_tools rattler py-rattler==0.30.0
}

# conda_attempt PREFIX CHANNEL PIN...
# The user's own client comes first, since it knows their mirrors and proxies.
conda_attempt() {
    local client
    rm -rf "$1"
    if client=$(conda_client); then
        "$client" create --yes --quiet --prefix "$1" --override-channels --channel "${@:2}"
    else
        RATTLER_CACHE_DIR=$DEPS/cache "$DEPS/venv/bin/python" "$SCRIPTS/setup/conda_create.py" "$@"
    fi
}

# conda_create PREFIX PIN...
conda_create() {
    local channel=${CONDA_CHANNEL:-conda-forge}
    conda_client >/dev/null || set_up_rattler
    patiently conda_attempt "$1" "$channel" "${@:2}" || fail "could not fetch from $channel: ${*:2}"
}

# copy_licences PREFIX PACKAGE FOLDER
# They are not installed with the package, but stay where the client unpacked it.
copy_licences() {
    local records=("$1/conda-meta/$2"-[0-9]*.json) unpacked
    unpacked=$(sed -n 's/.*"extracted_package_dir": *"\([^"]*\)".*/\1/p' "${records[0]}")
    mkdir -p "$3"
    cp -RL "$unpacked/info/licenses/." "$3"
}

# set_up_tool COMMAND PIN
set_up_tool() {
    have "$1" || try_system_packages "$1"
    have "$1" && return
    provide "tools/$1" conda_create "$2"
    mkdir -p "$DEPS/tools/bin"
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$DEPS/tools/$1/bin/$1" >"$DEPS/tools/bin/$1"
    chmod +x "$DEPS/tools/bin/$1"
}

# Its scripts start whichever perl is first on PATH.
set_up_lcov() {
    local tool
    have genhtml || try_system_packages lcov
    have genhtml && return
    provide tools/lcov conda_create lcov=1.16
    mkdir -p "$DEPS/tools/bin"
    for tool in lcov genhtml; do
        # shellcheck disable=SC2016 # For the script to expand.
        printf '#!/bin/sh\nPATH="%s:$PATH" exec "%s" "$@"\n' \
            "$DEPS/tools/lcov/bin" "$DEPS/tools/lcov/bin/$tool" >"$DEPS/tools/bin/$tool"
        chmod +x "$DEPS/tools/bin/$tool"
    done
}
