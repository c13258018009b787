/* `cudacheck symbolize [LOG] [--binary PATH]... [--format=text|json]`. */
#ifndef CUDACHECK_CLI_SYMBOLIZE_COMMAND_H
#define CUDACHECK_CLI_SYMBOLIZE_COMMAND_H

/* `arguments` follow the word "symbolize", and end with NULL. */
int symbolize_main(char **arguments);

#endif
