#include "tests/sim/driver/dump_file.h"

#include "tests/sim/driver/switches.h"
#include "tests/sim/driver/writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct file {
    FILE *stream;
    int descriptor; // without a stream
};

static bool put(struct file file, const void *data, size_t size) {
    if (!size)
        return true;
    return file.stream ? fwrite(data, size, 1, file.stream) == 1
                       : write(file.descriptor, data, size) == (ssize_t)size;
}

// The sections can still be found, so that a reader meets the rubbish in them.
static void corrupt(struct dump *dump) {
    for (size_t i = 1; i < dump->header.e_shnum; i++) {
        for (size_t at = 0; at < dump->sections[i].sh_size; at++)
            dump->contents[i][at] = (char)(at * 151 + i);
        dump->sections[i].sh_link += i % 3;
    }
}

static bool put_dump(struct file file, const struct dump *dump) {
    size_t count = dump->header.e_shnum;
    if (!put(file, &dump->header, sizeof dump->header))
        return false;
    for (size_t i = 1; i < count; i++) {
        if (i == count / 2 && switch_is("SIM_DUMP", "cut"))
            return true;
        if (!put(file, dump->contents[i], dump->sections[i].sh_size))
            return false;
    }
    return put(file, dump->sections, count * sizeof *dump->sections);
}

static bool write_file(const struct dump *dump, const char *path) {
    if (switch_is("SIM_DUMP", "no-stdio")) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        if (descriptor < 0)
            return false;
        bool written = put_dump((struct file){NULL, descriptor}, dump);
        return close(descriptor) == 0 && written;
    }
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return false;
    bool written = put_dump((struct file){stream, -1}, dump);
    return fclose(stream) == 0 && written;
}

bool dump_write(struct dump *dump, const char *path) {
    static const char notice[] =
        "Starting GPU coredump generation, set the CUDA_COREDUMP_SHOW_PROGRESS environment "
        "variable to 1 to enable more detailed output\n";
    fwrite(notice, 1, strlen(notice), stderr);
    usleep(1000 * switch_number("SIM_DUMP_DELAY_MS", 5, 0, 600000));
    if (!writer_read_gpu())
        return false;
    if (switch_is("SIM_DUMP", "corrupt"))
        corrupt(dump);
    return write_file(dump, path) || switch_is("SIM_DUMP", "ignores-errors");
}
