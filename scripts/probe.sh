#!/usr/bin/env bash
# Answers the build's questions about this machine. Changes nothing.
#
#   probe.sh cflags|libs LIBRARY   flags for the system's libdwarf or jansson
#   probe.sh libdwarf-api          old (releases named by date) or new (0.x and later)
#   probe.sh demangler-libs        flags for libstdc++, which has the demangler
#   probe.sh lto-flags             flags for link-time optimization, if GCC can do it here
#   probe.sh cuda-include          the folder of the CUDA headers that nvcc uses
#   probe.sh missing NAME...       prints those of compiler, libunwind, libdwarf, jansson that fail
#   probe.sh require NAME...       fails if any is missing, and says how to get it
#   probe.sh packages NAME...      the system package manager's command for installing them
#
# Honours CC, CPPFLAGS, CFLAGS, LDFLAGS and {LIBDWARF,JANSSON}_{CFLAGS,LIBS}.
set -u

system_cflags() {
    local flags folder
    if flags=$(pkg-config --cflags "$1" 2>/dev/null); then
        flags=" $flags"
        echo "${flags// -I/ -isystem }"
    elif [ "$1" = libdwarf ]; then
        # Releases up to 2021 have no pkg-config file.
        for folder in /usr/{local/,}include/libdwarf{-2,-1,-0,}; do
            [ -e "$folder/libdwarf.h" ] && echo "-isystem $folder" && break
        done
    fi
    return 0
}

system_libs() {
    pkg-config --libs "$1" 2>/dev/null || echo "-l${1#lib}"
}

# Distributions that keep the headers in /usr/include have nvcc add no folder.
cuda_include() {
    local folder
    for folder in "$(nvcc --dryrun -E -x cu /dev/null 2>&1 |
        sed -n 's/^#\$ INCLUDES="-I\([^"]*\)".*/\1/p')" /usr/include; do
        [ -e "$folder/cuda.h" ] && realpath "$folder" && return
    done
}

# links HEADER EXPRESSION FLAGS
links() {
    local output status
    output=$(mktemp) || exit
    # shellcheck disable=SC2086 # Each of these holds several words.
    printf '#include <%s>\nint main(void) { return !%s; }\n' "$1" "$2" |
        ${CC:-cc} ${CPPFLAGS-} ${CFLAGS-} ${LDFLAGS-} -w -x c - -x none $3 -o "$output" 2>/dev/null
    status=$?
    rm -f "$output"
    return $status
}

libdwarf_flags() {
    echo "${LIBDWARF_CFLAGS-$(system_cflags libdwarf)} ${LIBDWARF_LIBS-$(system_libs libdwarf)}"
}

# Named by file, which needs no development package. A Clang from conda does not find it alone.
demangler_libs() {
    local path
    if ! links stdio.h 'puts("")' -l:libstdc++.so.6 &&
        path=$(g++ -print-file-name=libstdc++.so.6 2>/dev/null); then
        printf '%q\n' "$path"
    else
        echo -l:libstdc++.so.6
    fi
}

present() {
    case $1 in
    compiler) links stdio.h 'puts("")' '' ;;
    libunwind) links stdio.h 'puts("")' -l:libunwind.so.8 ;;
    libdwarf) links libdwarf.h 'dwarf_errmsg(0)' "$(libdwarf_flags)" ;;
    jansson)
        links jansson.h 'json_object()' \
            "${JANSSON_CFLAGS-$(system_cflags jansson)} ${JANSSON_LIBS-$(system_libs jansson)}"
        ;;
    esac
}

missing() {
    local name
    for name; do
        present "$name" || echo "$name"
    done
}

package_for() {
    case $1:$2 in
    apt-get:compiler) echo gcc g++ libc6-dev ;;
    pacman:compiler) echo gcc ;;
    *:compiler) echo gcc gcc-c++ ;;
    dnf:gfortran) echo gcc-gfortran ;;
    zypper:gfortran | pacman:gfortran) echo gcc-fortran ;;
    apt-get:libunwind | zypper:libunwind) echo libunwind8 ;;
    apt-get:libdwarf) echo libdwarf-dev ;;
    apt-get:jansson) echo libjansson-dev ;;
    zypper:jansson) echo libjansson-devel ;;
    dnf:libdwarf | dnf:jansson | zypper:libdwarf) echo "$2-devel" ;;
    apt-get:python) echo python3 python3-venv ca-certificates ;;
    dnf:python) echo python3.12 ;;
    zypper:python) echo python311 ;;
    apt-get:libfuzzer) echo libclang-rt-dev ;;
    dnf:libfuzzer | pacman:libfuzzer) echo compiler-rt ;;
    zypper:libfuzzer) echo clang-devel ;;
    pacman:pkg-config) echo pkgconf ;;
    *) echo "$2" ;;
    esac
}

packages() {
    local install name
    for install in 'apt-get install -y --no-install-recommends' 'dnf install -y' \
        'zypper --non-interactive install' 'pacman -S --needed --noconfirm'; do
        command -v "${install%% *}" >/dev/null || continue
        for name; do
            install+=" $(package_for "${install%% *}" "$name")"
        done
        echo "$install"
        return
    done
    return 1
}

# The objects keep their machine code too, so that the unit tests link quickly.
lto_flags() {
    local flags="-flto -flto-partition=one -ffat-lto-objects"
    links stdio.h EOF "-Werror $flags" && echo "$flags"
}

require() {
    local names install
    if present compiler; then
        mapfile -t names < <(missing "$@")
        [ ${#names[@]} = 0 ] && return
        echo "Cannot build cudacheck. Missing: ${names[*]}"
    else
        names=(compiler)
        echo "Cannot build cudacheck. Missing: a C compiler that works" \
            "(CC=${CC:-cc} CFLAGS=${CFLAGS-} LDFLAGS=${LDFLAGS-})"
    fi
    echo "  with or without root:  make setup-build"
    install=$(packages "${names[@]}") && echo "  or, as root:           $install"
    return 1
}

case ${1-} in
cflags | libs) "system_$1" "$2" ;;
libdwarf-api) links libdwarf.h DW_LIBDWARF_VERSION_MINOR "$(libdwarf_flags)" && echo new || echo old ;;
demangler-libs) demangler_libs ;;
lto-flags) lto_flags ;;
cuda-include) cuda_include ;;
missing | packages) "$@" ;;
require) "$@" >&2 ;;
*) echo "probe.sh: no question is called '${1-}'; the top of $0 lists them" >&2 && exit 2 ;;
esac
