/* The versions of the release and of its logs. */
#ifndef CUDACHECK_COMMON_VERSION_H
#define CUDACHECK_COMMON_VERSION_H

#define CUDACHECK_VERSION "0.1.0"

/* The "version" member of every JSON record; see docs/json.md. */
#define RECORD_FORMAT_VERSION 1

#endif
