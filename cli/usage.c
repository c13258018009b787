#include "cli/usage.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/complain.h"
#include "common/option_table.h"
#include "common/version.h"

static void print_line(const char *line, void *context) {
    fprintf(context, "%s\n", line);
}

static int finish(void) {
    return output_finish("output") ? EXIT_SUCCESS : EXIT_FAILURE;
}

int usage_print_help(void) {
    puts("Usage: cudacheck [FLAG]... [--] PROGRAM [ARGUMENT]...\n"
         "       cudacheck report LOG... [--format=text|json|sarif] [--exit-code=N]\n"
         "       cudacheck symbolize [LOG] [--binary PATH]... [--format=text|json]\n"
         "       cudacheck coverage FILE...\n"
         "       cudacheck doctor [--gpu=ARCHITECTURE] PROGRAM...\n"
         "       cudacheck rewrite [--gpu=ARCHITECTURE] [--deep-checks=LIST] [--coverage] FILE\n"
         "\n"
         "Runs a CUDA program and reports its bad calls. Build it with -g to get file:line.\n"
         "\n"
         "Each flag is also a variable: --some-name=value is " OPTION_PREFIX "SOME_NAME=value.\n"
         "A flag shown with no value is turned off as --no-some-name.");
    options_describe(SPELL_AS_FLAG, print_line, stdout);
    puts("  --print-library\n"
         "      print the path of libcudacheck.so, for LD_PRELOAD\n"
         "  --version\n"
         "      print the version\n"
         "\n"
         "report merges JSON logs, and shows each finding once with its ranks, earliest first.\n"
         "A LOG is a file, a folder of them, or - for standard input.\n"
         "  --format=text|json|sarif (default: text)\n"
         "      what to write\n"
         "  --exit-code=N\n"
         "      exit status when the logs hold an error\n"
         "  --binary=PATH\n"
         "      as for symbolize\n"
         "\n"
         "coverage adds up lcov files, and prints a table by source file with the lines missed.\n"
         "\n"
         "doctor says what helps or hinders the debugging of a program, and does not run it.\n"
         "  --gpu=ARCHITECTURE\n"
         "      judge it for a GPU such as sm_90, in place of those present\n"
         "\n"
         "rewrite prints the PTX that would be loaded for a fatbin, a cubin or PTX, or says why "
         "not.\n"
         "  --gpu=ARCHITECTURE (default: sm_90)\n"
         "      the GPU that would run it\n"
         "  --deep-checks=LIST (default: bounds, unless there is --coverage)\n"
         "      the checks to add\n"
         "  --coverage\n"
         "      add the counting of lines\n"
         "  --registers=N\n"
         "      keep the occupancy of kernels that natively use N registers\n"
         "  --section=NAME\n"
         "      print that part of the result, such as kernels or left_out; all prints each\n"
         "\n"
         "symbolize adds names and lines to a saved text or JSON log, or to standard input.\n"
         "  --binary=PATH\n"
         "      an unstripped copy or the debug file of a binary in the log\n"
         "  --format=text|json (default: text)\n"
         "      what to write; json needs a JSON log");
    return finish();
}

int usage_print_version(void) {
    puts("cudacheck " CUDACHECK_VERSION);
    return finish();
}
