/* Tells the libraries that come with the system or a toolkit from the user's own. */
#ifndef CUDACHECK_REPORT_LIBRARIES_H
#define CUDACHECK_REPORT_LIBRARIES_H

#include <stdbool.h>

/* Whether a module with this file name is part of the C or C++ library. */
bool is_system_library(const char *file_name);

/* The C library, a compiler's runtime, MPI, or one of NVIDIA's: none is the user's to build. */
bool is_vendor_library(const char *file_name);
bool is_in_system_folder(const char *path);

#endif
