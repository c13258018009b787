#!/usr/bin/env bash
# The recipes of `make install` and `make uninstall`, which set BUILD, DEPS, PREFIX, DESTDIR, VERSION
# and LIBRARIES_USED. RELOCATABLE=1 writes a pkg-config file that may be moved with the rest.
set -euo pipefail
shopt -s nullglob
umask 022

# Not every shell expands the ~ of PREFIX=~/folder.
absolute() {
    realpath --canonicalize-missing --no-symlinks -- "${1/#\~\//$HOME/}"
}

prefix=$(absolute "${PREFIX:?is empty; name a folder}")
root=${DESTDIR:+$(absolute "$DESTDIR")}$prefix
docs=$root/share/doc/cudacheck

# -Xlinker is the one spelling that nvcc, GCC and clang all accept.
pkg_config_file() {
    local location
    location=$(printf '%s' "$prefix" | sed "s/[\\\\ \"'#]/\\\\&/g")
    [ -z "${RELOCATABLE-}" ] || location="\${pcfiledir}/../.."
    cat <<END
prefix=$location
includedir=\${prefix}/include
libdir=\${prefix}/lib

Name: cudacheck
Description: A drop-in error checker for CUDA programs
Version: $VERSION
Cflags: -I\${includedir}
Libs: -L\${libdir} -Xlinker -rpath=\${libdir} -lcudacheck
END
}

# The loader finds a library in one of its folders, such as /usr/local/lib, only through its cache.
refresh_loader_cache() {
    local PATH=$PATH:/sbin folder
    while read -r folder; do
        [ "$folder" -ef "$root/lib" ] || continue
        ldconfig || echo "The loader's cache is out of date; run ldconfig as root." >&2
        return
    done < <(ldconfig -vNX 2>/dev/null | sed -n 's|^\(/[^:]*\):.*|\1|p')
}

remove_files() {
    rm -rf "$root"/{bin/cudacheck,include/cudacheck.h} "$docs" \
        "$root"/lib/{libcudacheck.so,cudacheck,cmake/cudacheck,pkgconfig/cudacheck.pc}
    refresh_loader_cache
    echo "removed cudacheck from $root"
}

copy_files() {
    mkdir -p "$root"/{bin,include,lib/pkgconfig,lib/cmake/cudacheck} "$docs/docs" || {
        echo "Cannot write to $root. Without root, try: make install PREFIX=~/.local" >&2
        exit 1
    }
    # Libraries that an earlier installation bundled would come before the system's.
    rm -rf "${root:?}/lib/cudacheck" "$docs/licenses"
    install "$BUILD/cudacheck" "$root/bin"
    install "$BUILD/libcudacheck.so" "$root/lib"
    install -m 644 include/cudacheck.h "$root/include"
    install -m 644 LICENSE ./*.md "$docs"
    install -m 644 docs/*.md "$docs/docs"
    pkg_config_file >"$root/lib/pkgconfig/cudacheck.pc"
    install -m 644 mk/cudacheckConfig.cmake "$root/lib/cmake/cudacheck"
    sed "s/@VERSION@/$VERSION/" mk/cudacheckConfigVersion.cmake.in \
        >"$root/lib/cmake/cudacheck/cudacheckConfigVersion.cmake"
    if [ "$LIBRARIES_USED" = private ]; then
        install -D -t "$root/lib/cudacheck" "$BUILD"/bundled/*
        cp -R "$DEPS/libraries/licenses" "$docs"
    fi
    refresh_loader_cache
    echo "installed cudacheck $VERSION in $root"
}

case ${1-} in
install) copy_files ;;
uninstall) remove_files ;;
*) echo "usage: make install|uninstall [PREFIX=folder] [DESTDIR=folder]" >&2 && exit 2 ;;
esac
