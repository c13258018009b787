#include "shim/emit/kept_dump.h"

#include "common/folders.h"
#include "common/job.h"
#include "common/printable.h"
#include "common/whole_write.h"
#include "shim/base/settings.h"
#include "shim/base/text.h"
#include "shim/emit/emit.h"
#include "shim/emit/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".nvcudmp"

static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";

static Text folder_path(void) {
    const char *asked = settings()->keep_dump;
    Text folder = path_from_start(asked);
    if (folder.length > 1 && strcmp(asked, ".") == 0)
        folder.data[--folder.length] = '\0';
    while (folder.length > 1 && folder.data[folder.length - 1] == '/')
        folder.data[--folder.length] = '\0';
    return folder;
}

/* Returns 0 or an errno. */
static int copy(int from, int to) {
    struct stat status;
    if (fstat(from, &status) != 0)
        return errno;
    size_t size = (size_t)status.st_size;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, from, 0);
    if (bytes == MAP_FAILED)
        return errno;
    int error = write_without_signals(to, bytes, size);
    munmap(bytes, size);
    return error;
}

/* Fills in the Xs of `path`. Returns 0 or an errno, and leaves no part of a file. */
static int save(int dump, char *path) {
    make_folders_for(path, S_IRWXU);
    int file = mkostemps(path, strlen(SUFFIX), O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = copy(dump, file);
    if (close(file) != 0 && !error)
        error = errno;
    if (error)
        unlink(path);
    return error;
}

/* A notice holds no control code, so those need the shell's $'...' form. */
static void add_quoted(Text *line, const char *word) {
    text_add(line, "'");
    for (size_t left = strlen(word), length; left; word += length, left -= length) {
        length = *word == '\'' ? 0 : printable_length(word, left);
        if (length)
            text_add_bytes(line, word, length);
        else if (*word == '\'')
            text_add(line, "'\\''");
        else
            text_format(line, "'$'\\%03o''", (unsigned char)*word);
        length += !length;
    }
    text_add(line, "'");
}

/* cuda-gdb takes its own commands apart once more, so an odd folder stays out of them. */
static void add_command(Text *line, const char *folder, const char *path) {
    text_add(line, "cuda-gdb ");
    if (folder[strspn(folder, PLAIN)]) {
        text_add(line, "-cd ");
        add_quoted(line, folder);
        text_add(line, " ");
        path = strrchr(path, '/') + 1;
    }
    text_format(line, "-ex 'target cudacore %s'%s", path, job_command_end());
}

static void save_and_describe(Text *line, int dump) {
    Text folder = folder_path();
    Text path = {0};
    text_format(&path, "%s/cudacheck-%d-XXXXXX" SUFFIX, text_string(&folder), (int)getpid());
    int error = folder.failed || path.failed ? ENOMEM : save(dump, path.data);
    if (error) {
        text_format(line, "cannot keep the GPU core dump in %s: %s", text_string(&folder),
                    strerror(error));
    } else {
        text_add(line, "kept the GPU core dump; to open it, run: ");
        add_command(line, folder.data, path.data);
    }
    text_release(&path);
    text_release(&folder);
}

void keep_dump(int dump, const char *excuse) {
    Text line = {0};
    if (dump >= 0)
        save_and_describe(&line, dump);
    else
        text_format(&line, "there is no GPU core dump to keep: %s", excuse);
    emit_notice(text_string(&line));
    text_release(&line);
}
