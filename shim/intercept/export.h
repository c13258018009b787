/* Marks a function that the program can see. It must be in shim/exports.map too. */
#ifndef CUDACHECK_SHIM_INTERCEPT_EXPORT_H
#define CUDACHECK_SHIM_INTERCEPT_EXPORT_H

#define EXPORT __attribute__((visibility("default")))

#endif
