# shellcheck shell=bash
# The host compiler, and the libraries that cudacheck needs.

# nvcc needs g++ even though cudacheck does not.
have_compilers() {
    [ -z "$(probe missing compiler)" ] && have g++
}

set_up_compiler() {
    have_compilers || try_system_packages compiler
    have_compilers && return
    [ "${CC:-cc}" = cc ] || have "${CC%% *}" || fail "CC names '$CC', which is not on PATH"
    provide compiler conda_create gcc=13.4.0 gxx=13.4.0 binutils sysroot_linux-64=2.17
}

# Keeps only what cudacheck uses, so that nothing else can take the place of a system file.
fill_private_libraries() {
    local folder=$1 prefix pin
    shift
    prefix=$(scratch_folder)/prefix
    conda_create "$prefix" "$@"
    mkdir -p "$folder"/{include,lib,licenses}
    cp "$prefix"/include/{dwarf,libdwarf,jansson,jansson_config}.h "$folder/include"
    cp -L "$prefix"/lib/lib{unwind.so.8,dwarf.so.2,jansson.so.4,z.so.1,zstd.so.1} "$folder/lib"
    ln -s libdwarf.so.2 "$folder/lib/libdwarf.so"
    ln -s libjansson.so.4 "$folder/lib/libjansson.so"
    for pin; do
        [[ $pin = *-dev=* ]] || copy_licences "$prefix" "${pin%%=*}" "$folder/licenses/${pin/=/-}"
    done
}

# These builds need glibc 2.17 at most, and this libunwind needs no other library.
provide_private_libraries() {
    provide libraries fill_private_libraries libunwind=1.8.3 libdwarf=2.1.0 libdwarf-dev=2.1.0 \
        jansson=2.14.1 libzlib=1.3.1 zstd=1.5.7
}

missing_libraries() {
    probe missing libunwind libdwarf jansson
}

set_up_libraries() {
    local missing
    if [ "${LIBRARIES-}" != private ]; then
        mapfile -t missing < <(missing_libraries)
        [ ${#missing[@]} = 0 ] && return
        [ -e "$DEPS/libraries/.pins" ] || try_system_packages "${missing[@]}"
        [ -z "$(missing_libraries)" ] && return
    fi
    provide_private_libraries
}

# Leaves the folder empty unless this is a Debian or Ubuntu that still packages the old API.
fill_old_libdwarf() {
    local unpacked
    mkdir -p "$1"
    if ! have apt-get || [[ $(user_apt apt-cache policy libdwarf-dev) != *"Candidate: 20"* ]]; then
        say "this system does not package libdwarf's old API, so its tests will be skipped"
        return
    fi
    unpacked=$(scratch_folder)
    unpack_debs "$unpacked" libdwarf-dev libdwarf1 libelf1 || fail "could not download libdwarf-dev"
    mkdir "$1/lib"
    cp -R "$unpacked/usr/include/libdwarf" "$1/include"
    cp -L "$unpacked"/usr/lib/x86_64-linux-gnu/lib{dwarf,elf}.so.1 "$1/lib"
    ln -s libdwarf.so.1 "$1/lib/libdwarf.so"
}

set_up_other_libdwarf() {
    provide_private_libraries
    if [ "${LIBRARIES-}" = private ] || [ -n "$(missing_libraries)" ] ||
        [ "$(probe libdwarf-api)" = new ]; then
        provide old-libdwarf fill_old_libdwarf libdwarf-dev
    fi
}

fill_portable_toolchain() {
    conda_create "$@"
    # This file would write the toolchain's own path into each program, as a run path.
    rm -f "$1"/lib/gcc/*/8.*/specs
    # libstdc++ comes with its exception to the GPL, but not with the GPL itself.
    copy_licences "$1" binutils_impl_linux-64 "$SCRATCH/gpl"
    install -D -m 644 -t "$1/licenses/libstdc++-14.3.0" "$SCRATCH/gpl/COPYING3" \
        "$1/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION"
}

# The newer libstdc++ is there for its demangler, which knows names that GCC 8's does not.
set_up_portable_toolchain() {
    provide_private_libraries
    provide portable fill_portable_toolchain gcc_impl_linux-64=8.5.0 sysroot_linux-64=2.17 \
        libstdcxx-devel_linux-64=14.3.0
}
