/* Finds the separate debug file of a stripped binary, in the places where GDB looks. The folders in
 * DEBUG_FILE_DIRECTORY, separated by colons, are searched before /usr/lib/debug. */
#ifndef CUDACHECK_SYMBOLIZE_DEBUG_FILE_H
#define CUDACHECK_SYMBOLIZE_DEBUG_FILE_H

#include "symbolize/elf_file.h"

/* FOLDER/.build-id/xx/rest.debug, if it really has this id, which is hex in either case. */
ElfFile *debug_file_by_build_id(const char *build_id);

/* By build id, else by .gnu_debuglink. NULL when no file is proven to belong to this build. */
ElfFile *debug_file_of(const ElfFile *binary);

/* The file of .gnu_debugaltlink, where dwz puts what several debug files share, or NULL. */
ElfFile *debug_file_supplement(const ElfFile *debug);

#endif
