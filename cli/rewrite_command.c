#include "cli/rewrite_command.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/complain.h"
#include "cli/gpu_flag.h"
#include "cli/usage.h"
#include "common/option_value.h"
#include "common/register_file.h"
#include "common/sections.h"
#include "instrument/rewriter.h"
#include "report/text.h"

static const char FLAGS[] = "coverage|deep-checks|gpu|help|registers|section";

enum {
    USUAL_ARCHITECTURE = 90,
    PIECE_SIZE = 65536
};

typedef struct {
    RewriteOrder order;
    json_t *registers;
    const char *section;
    Options options;
} Request;

static bool read_checks(Request *request, const Flag *flag) {
    if (!flag_set_option(flag, option_named(flag->name), &request->options))
        return false;
    request->order.checks = request->options.deep_checks;
    return true;
}

static bool read_registers(Request *request, const Flag *flag) {
    Word typed = word_trim(word_of(flag->value));
    char *end;
    long count = strtol(typed.start, &end, 10);
    if (end == typed.start + typed.length && count > 0 && count <= THREAD_REGISTER_LIMIT)
        return json_object_set_new(request->registers, "*", json_integer(count)) == 0;
    complain("--registers takes a number from 1 to %d, not '%s'", THREAD_REGISTER_LIMIT,
             flag->value);
    return false;
}

static bool read_coverage(Request *request, const Flag *flag) {
    if (flag->value)
        complain("rewrite runs nothing and writes no file, so its --coverage takes no value");
    return request->order.counts_lines = !flag->value;
}

static bool read_flag(void *context, Flag *flag, char ***rest) {
    Request *request = context;
    if (flag_asks_for_help(flag))
        return request->options.help = true;
    if (flag_is(flag, "coverage"))
        return read_coverage(request, flag);
    if (flag_is(flag, "gpu"))
        return gpu_flag_read(flag, rest, &request->order.architectures[0]);
    if (flag_is(flag, "deep-checks"))
        return flag_take_value(flag, rest) && read_checks(request, flag);
    if (flag_is(flag, "registers"))
        return flag_take_value(flag, rest) && read_registers(request, flag);
    if (flag_is(flag, "section"))
        return flag_take_value(flag, rest) && (request->section = flag->value);
    flag_reject_among(flag, FLAGS);
    return false;
}

/* Returns 0 or an errno. The file may be a pipe. */
static int read_stream(FILE *in, char **bytes, size_t *size) {
    FILE *out = open_memstream(bytes, size);
    if (!out)
        return errno;
    static char piece[PIECE_SIZE];
    int error = 0;
    for (size_t total = 0; !error && !feof(in);) {
        size_t got = fread(piece, 1, sizeof piece, in);
        total += got;
        if (ferror(in) || fwrite(piece, 1, got, out) != got)
            error = errno;
        else if (total > REWRITE_SIZE_LIMIT)
            error = EFBIG;
    }
    return fclose(out) == 0 ? error : ENOMEM;
}

static int read_file(const char *path, char **bytes, size_t *size) {
    FILE *in = text_equals(path, "-") ? stdin : fopen(path, "r");
    if (!in)
        return errno;
    int error = read_stream(in, bytes, size);
    fclose(in);
    return error;
}

static void print_all(Word sections) {
    for (Word name, contents; sections_take(&sections, &name, &contents);) {
        printf("== %.*s ==\n", (int)name.length, name.start);
        text_write_data(stdout, contents.start, contents.length);
    }
}

static bool print_one(Word sections, const char *wanted) {
    Word contents = sections_find(sections, wanted);
    if (contents.start) {
        text_write_data(stdout, contents.start, contents.length);
        return true;
    }
    Message names = {0};
    for (Word name; sections_take(&sections, &name, &contents);) {
        message_add(&names, names.length ? ", " : "");
        message_add_word(&names, name);
    }
    complain("the result has no section '%s', only %s", wanted, names.text);
    return false;
}

static int print_result(Word sections, const char *wanted, const char *path) {
    Word refusal = sections_find(sections, "refusal");
    if (refusal.start) {
        complain("%s would run as it is, because %.*s", path, (int)refusal.length, refusal.start);
        return EXIT_FAILURE;
    }
    if (text_equals(wanted, "all"))
        print_all(sections);
    else if (!print_one(sections, wanted))
        return EXIT_USAGE;
    return output_finish("output") ? EXIT_SUCCESS : EXIT_USAGE;
}

static bool is_host_binary(const char *bytes, size_t size) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    return size >= sizeof *header && memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
           header->e_machine == EM_X86_64;
}

static int rewrite_bytes(Request *request, const char *path, const char *bytes, size_t size) {
    RewriteOrder *order = &request->order;
    order->image = (Bytes){(const unsigned char *)bytes, size};
    order->registers = request->registers;
    if (!order->checks && !order->counts_lines)
        order->checks = DEEP_CHECK_BOUNDS;
    char *sections = rewriter_run(order, &size);
    int status = print_result((Word){sections, size}, request->section, path);
    free(sections);
    return status;
}

static int rewrite_file(Request *request, const char *path) {
    char *bytes = NULL;
    size_t size = 0;
    int error = read_file(path, &bytes, &size);
    int status = EXIT_USAGE;
    if (error)
        complain("cannot read %s: %s", path, strerror(error));
    else if (is_host_binary(bytes, size))
        complain("%s is a host binary; give one module, as nvcc -fatbin, -cubin or -ptx writes it",
                 path);
    else
        status = rewrite_bytes(request, path, bytes, size);
    free(bytes);
    return status;
}

static int run(Request *request, char **arguments) {
    if (!flag_read_all(arguments, read_flag, request))
        return EXIT_USAGE;
    if (request->options.help)
        return usage_print_help();
    if (arguments[0] && !arguments[1])
        return rewrite_file(request, arguments[0]);
    complain("rewrite needs one file: a fatbin, a cubin or PTX");
    return EXIT_USAGE;
}

int rewrite_main(char **arguments) {
    Request request = {.order = {.architectures = {USUAL_ARCHITECTURE}, .architecture_count = 1},
                       .registers = json_object(),
                       .section = "ptx"};
    options_set_defaults(&request.options);
    int status = run(&request, arguments);
    json_decref(request.registers);
    return status;
}
