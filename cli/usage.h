/* What --help and --version print. Each returns the command's exit status. */
#ifndef CUDACHECK_CLI_USAGE_H
#define CUDACHECK_CLI_USAGE_H

int usage_print_help(void);
int usage_print_version(void);

#endif
