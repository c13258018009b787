#include "report/lcov/store.h"

#include "common/folders.h"
#include "common/planted.h"
#include "report/file_lock.h"
#include "report/lcov/extents.h"
#include "report/lcov/read.h"
#include "report/lines_of_text.h"
#include "report/record.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESCUE_SUFFIX ".info"

static bool fail(Message *problem, const char *words) {
    message_add(problem, words);
    return false;
}

static bool is_still_at(int file, const char *path) {
    struct stat held, named;
    return fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino &&
           held.st_dev == named.st_dev;
}

static bool is_special(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? !S_ISREG(status.st_mode) : !*text_file_name(path);
}

static FILE *open_or_create(const char *path) {
    int descriptor = open_unless_planted(path, O_RDWR | O_APPEND | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "a+");
    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

/* Whoever held the lock may have put a new file in the place of the one that was waited for. */
static FILE *open_locked(const char *path, Message *problem) {
    if (is_special(path)) {
        fail(problem, "it is not a regular file");
        return NULL;
    }
    char *copy = strdup(path);
    if (copy)
        make_folders_for(copy, 0777);
    free(copy);
    FILE *file;
    while ((file = open_or_create(path))) {
        if (!file_lock(fileno(file))) {
            fail(problem, "it cannot be locked: ");
            break;
        }
        if (is_still_at(fileno(file), path)) {
            rewind(file);
            return file;
        }
        fclose(file);
    }
    fail(problem, strerror(errno));
    if (file)
        fclose(file);
    return NULL;
}

/* Returns the new file's name, which is `stem`, six random characters and `suffix`. */
static char *create(const char *stem, const char *suffix, mode_t mode, FILE **out) {
    char *name = NULL;
    if (asprintf(&name, "%s.XXXXXX%s", stem, suffix) < 0)
        return NULL;
    int file = mkostemps(name, (int)strlen(suffix), O_CLOEXEC);
    *out = file < 0 ? NULL : fdopen(file, "w");
    if (*out) {
        fchmod(file, mode);
        return name;
    }
    free(name);
    return NULL;
}

static bool finish(json_t *sources, FILE *out) {
    const char *path;
    json_t *source;
    json_object_foreach(sources, path, source) extents_reconcile(source);
    tracefile_write(sources, out);
    bool is_whole = fflush(out) == 0 && !ferror(out) && fsync(fileno(out)) == 0;
    return fclose(out) == 0 && is_whole;
}

static json_t *copy_of(const json_t *sources) {
    json_t *copy = json_object(), *source;
    const char *path;
    json_object_foreach((json_t *)sources, path, source)
        tracefile_add_source(tracefile_source(copy, path), source);
    return copy;
}

static mode_t usual_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* Returns the name of a new file that holds just `sources`, or NULL. */
static char *save_apart(const char *stem, mode_t mode, const json_t *sources) {
    FILE *out;
    char *name = create(stem, RESCUE_SUFFIX, mode, &out);
    json_t *copy = copy_of(sources);
    if (name && !finish(copy, out)) {
        unlink(name);
        free(name);
        name = NULL;
    }
    json_decref(copy);
    return name;
}

/* Counts for another text of a source would land on the wrong lines. */
static void add_or_replace(json_t *stored, const json_t *sources, json_t *outdated) {
    const char *path;
    json_t *source;
    json_object_foreach((json_t *)sources, path, source) {
        const char *old = record_text(json_object_get(stored, path), "stamp");
        if (old && record_text(source, "stamp") &&
            !text_equals(old, record_text(source, "stamp"))) {
            json_object_set_nocheck(outdated, path, json_object_get(stored, path));
            json_object_del(stored, path);
        }
        tracefile_add_source(tracefile_source(stored, path), source);
    }
}

static bool set_aside(const char *path, json_t *outdated, json_t *notices) {
    size_t count = json_object_size(outdated);
    char *stem = NULL;
    if (!count || asprintf(&stem, "%s.old", path) < 0)
        return !count;
    char *name = save_apart(stem, usual_mode(), outdated);
    if (name)
        lines_add(notices,
                  "%s%s changed since the last run, so coverage starts again there; the earlier "
                  "counts are in %s",
                  json_object_iter_key(json_object_iter(outdated)),
                  count > 1 ? phrase(" and %s", counted(count - 1, "other source").text).text : "",
                  name);
    bool is_saved = name;
    free(name);
    free(stem);
    return is_saved;
}

static bool replace(const char *path, FILE *old, const json_t *sources, json_t *notices,
                    Message *problem) {
    struct stat status;
    FILE *out;
    char *name =
        fstat(fileno(old), &status) == 0 ? create(path, ".tmp", status.st_mode & 0777, &out) : NULL;
    if (!name)
        return fail(problem, strerror(errno));
    json_t *stored = json_object(), *outdated = json_object();
    bool is_done = tracefile_read(old, stored, out, problem);
    add_or_replace(stored, sources, outdated);
    is_done &= finish(stored, out);
    is_done = is_done && set_aside(path, outdated, notices) && rename(name, path) == 0;
    if (!is_done && !problem->length)
        fail(problem, strerror(errno));
    if (!is_done)
        unlink(name);
    json_decref(outdated);
    json_decref(stored);
    free(name);
    return is_done;
}

static void rescue(const char *path, const json_t *sources, const char *cause, json_t *notices) {
    char *name = is_special(path) ? NULL : save_apart(path, usual_mode(), sources);
    const char *folder = getenv("TMPDIR");
    char *stem = NULL;
    if (!name &&
        asprintf(&stem, "%s/cudacheck-coverage", folder && *folder ? folder : "/tmp") > 0) {
        name = save_apart(stem, S_IRUSR | S_IWUSR, sources);
        free(stem);
    }
    lines_add(notices, "cannot add coverage to %s: %s; this run's counts are %s%s", path, cause,
              name ? "in " : "lost", name ? name : "");
    free(name);
}

void tracefile_store(const char *path, const json_t *sources, json_t *notices) {
    Message problem = {0};
    FILE *old = open_locked(path, &problem);
    char *target = old ? realpath(path, NULL) : NULL; /* a link stays one */
    if (!old || !replace(target ? target : path, old, sources, notices, &problem))
        rescue(path, sources, problem.text, notices);
    free(target);
    if (old)
        fclose(old);
}
