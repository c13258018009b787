#include "doctor/doctor.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "doctor/device_verdict.h"
#include "doctor/host_code.h"
#include "doctor/runtime.h"
#include "report/libraries.h"
#include "report/text.h"
#include "symbolize/elf_dynamic.h"
#include "symbolize/symbolize.h"

enum {
    FIRST_WITH_PREEMPTION = 60,
    LIBRARIES_MAX = 4096
};

/* A file that is waiting its turn, or has had it. */
typedef struct {
    Loaded loaded;
    char *path;
    Binary *binary;
} Entry;

typedef struct {
    Machine machine;
    Advice advice;
    Symbolizer *symbolizer;
    Entry entries[LIBRARIES_MAX];
    size_t count;
    void *needed; /* a tsearch tree of the names that were looked for */
    bool has_device_code;
} Examination;

static void describe_display(const Gpu *gpu, int index, Advice *advice) {
    if (gpu->display != DISPLAY_UNKNOWN)
        print_fact("display", "%s",
                   gpu->display == DISPLAY_ON ? "it drives one" : "it drives none");
    else
        print_fact("display", "%s",
                   gpu->limits_kernel_time ? "it probably drives one: kernels have a time limit"
                                           : "it probably drives none: kernels have no time limit");
    bool drives_display =
        gpu->display == DISPLAY_ON || (gpu->display == DISPLAY_UNKNOWN && gpu->limits_kernel_time);
    Topic topic = TOPIC_OTHER;
    if (drives_display && gpu->architecture < FIRST_WITH_PREEMPTION) {
        topic = TOPIC_BREAKPOINTS;
        advise(advice, topic, "GPU %d drives a display, and is too old to stop a kernel then.",
               index);
    } else if (gpu->limits_kernel_time) {
        advise(advice, topic,
               "GPU %d ends a kernel that runs for more than a few seconds, as one built with -G "
               "may.",
               index);
    } else {
        return;
    }
    advise_fix(advice, topic, "choose another GPU with CUDA_VISIBLE_DEVICES, or stop the desktop");
}

static void describe_machine(const Machine *machine, Advice *advice) {
    if (!machine->count) {
        print_heading("GPU: none found: %s", machine->trouble);
        if (getenv("CUDA_VISIBLE_DEVICES"))
            print_fact("visible", "CUDA_VISIBLE_DEVICES is \"%s\"", getenv("CUDA_VISIBLE_DEVICES"));
        advise(advice, TOPIC_BREAKPOINTS,
               "No GPU was found here, so the architectures were not compared with one.");
        advise_fix(advice, TOPIC_BREAKPOINTS,
                   "run this where the program runs, or name that GPU, as in --gpu=sm_90");
    }
    for (int i = 0; i < machine->count; i++) {
        const Gpu *gpu = &machine->gpus[i];
        print_heading("GPU %d: %s, sm_%u", i, gpu->name, gpu->architecture);
        describe_display(gpu, i, advice);
    }
    if (machine->driver)
        print_fact("driver", "for " CUDA_FORMAT, CUDA_PARTS(machine->driver));
}

/* Takes over `path`. */
static void enqueue(Examination *examination, char *path, const Loaded *loader) {
    Binary *binary = path ? symbolizer_open(examination->symbolizer, path, NULL) : NULL;
    const ElfFile *file = binary ? binary_file(binary) : NULL;
    for (size_t i = 0; file && i < examination->count; i++)
        if (strcmp(examination->entries[i].loaded.file->path, file->path) == 0)
            file = NULL;
    if (file && examination->count == LIBRARIES_MAX)
        print_fact("library", "%s is not examined: there are over %d", path, LIBRARIES_MAX);
    if (!file || examination->count == LIBRARIES_MAX) {
        free(path);
        return;
    }
    /* A program's $ORIGIN has its links resolved, and a library's does not. */
    examination->entries[examination->count++] =
        (Entry){{file, loader ? path : file->path, loader}, path, binary};
}

static int compare_names(const void *left, const void *right) {
    return strcmp(left, right);
}

static void keep_name(void *name) {
    (void)name;
}

/* A plugin is often linked with no path to the libraries that its host has loaded. */
static void describe_missing_library(const Entry *entry, const char *name, Advice *advice) {
    const Loaded *named = &entry->loaded;
    while (named->loader)
        named = named->loader;
    bool is_program = elf_file_section(named->file, ".interp");
    Topic topic = is_program ? TOPIC_BREAKPOINTS : TOPIC_OTHER;
    advise(advice, topic, "%s needs %s, which is not found, or is damaged: it cannot be loaded%s.",
           text_file_name(entry->path), name,
           is_program ? "" : ", unless the process already has that, as after `import torch`");
    advise_fix(advice, topic, "add its folder to LD_LIBRARY_PATH");
}

static void enqueue_libraries(Examination *examination, const Entry *entry) {
    const char *name;
    for (size_t i = 0; (name = elf_dynamic_string(entry->loaded.file, DT_NEEDED, i)); i++) {
        if (tfind(name, &examination->needed, compare_names))
            continue;
        tsearch(name, &examination->needed, compare_names);
        char *path = library_search(&entry->loaded, name);
        if (path && !is_vendor_library(text_file_name(name))) {
            enqueue(examination, path, &entry->loaded);
            continue;
        }
        /* The lack of a driver is told with the GPU. */
        if (!path && !text_starts_with(name, "libcuda.so"))
            describe_missing_library(entry, name, &examination->advice);
        free(path);
    }
}

/* A library is described only if it has to do with CUDA; one of the system's, if it has kernels. */
static void examine(Examination *examination, const Entry *entry) {
    const ElfFile *file = entry->loaded.file;
    const char *name = text_file_name(entry->path);
    bool is_library = entry->loaded.loader;
    if (is_library && elf_is_cut_off(file)) {
        advise(&examination->advice, TOPIC_BREAKPOINTS, "%s is cut off.", entry->path);
        advise_fix(&examination->advice, TOPIC_BREAKPOINTS, "build or copy it again");
        return;
    }
    if (is_library && is_in_system_folder(file->path) && !elf_file_section(file, ".nv_fatbin"))
        return;
    Runtime runtime = runtime_of(&entry->loaded);
    DeviceCode code = device_code_read(file);
    if (!is_library || code.count || runtime.kind != RUNTIME_NONE) {
        BinaryParts parts = binary_parts(entry->binary);
        print_heading("%s", "");
        print_heading("%s", entry->path);
        runtime_describe(&runtime, name, &examination->machine, &examination->advice);
        host_code_describe(&parts, name, runtime.kind == RUNTIME_STATIC, &examination->advice);
        device_code_describe(&code, name, &examination->machine, &examination->advice);
    }
    examination->has_device_code |= code.count > 0;
    free(code.builds);
}

/* Breadth first, as the loader goes, since the first file to need a name decides where it is. */
static void examine_all(Examination *examination, char *const *paths) {
    for (; *paths; paths++)
        enqueue(examination, strdup(*paths), NULL);
    for (size_t i = 0; i < examination->count; i++) {
        examine(examination, &examination->entries[i]);
        enqueue_libraries(examination, &examination->entries[i]);
    }
    if (examination->has_device_code)
        return;
    advise(&examination->advice, TOPIC_BREAKPOINTS,
           "No device code was found. Kernels that are loaded or compiled at run time cannot be "
           "seen from here.");
    advise_fix(&examination->advice, TOPIC_BREAKPOINTS,
               "name the plugin or Python extension that holds them; give NVRTC -G");
}

bool doctor_examine(char *const *paths, unsigned architecture) {
    Examination *examination = calloc(1, sizeof *examination);
    Symbolizer *symbolizer = symbolizer_create();
    bool is_ready = examination && symbolizer && advice_open(&examination->advice);
    if (is_ready) {
        examination->symbolizer = symbolizer;
        if (architecture) {
            examination->machine.gpus[examination->machine.count++].architecture = architecture;
            print_heading("GPU: sm_%u, as given; no driver was asked", architecture);
        } else {
            machine_ask(&examination->machine);
            describe_machine(&examination->machine, &examination->advice);
        }
        examine_all(examination, paths);
        advice_print_and_close(&examination->advice);
        tdestroy(examination->needed, keep_name);
        for (size_t i = 0; i < examination->count; i++)
            free(examination->entries[i].path);
    }
    symbolizer_destroy(symbolizer);
    free(examination);
    return is_ready;
}
