/* `cudacheck [flags] program`: turns flags into variables, and runs the program under the library.
 */
#ifndef CUDACHECK_CLI_RUN_H
#define CUDACHECK_CLI_RUN_H

/* `arguments` follow the command's name, and end with NULL. */
int run_main(char **arguments);

#endif
