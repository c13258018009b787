/* cudacheck doctor [--gpu=ARCHITECTURE] PROGRAM... */
#ifndef CUDACHECK_CLI_DOCTOR_COMMAND_H
#define CUDACHECK_CLI_DOCTOR_COMMAND_H

/* `arguments` ends with NULL, and is overwritten. Returns the exit status. */
int doctor_main(char **arguments);

#endif
