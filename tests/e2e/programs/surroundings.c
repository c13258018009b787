/* Takes the steps that its arguments name, among them bugs and changes to its own surroundings, and
 * then prints a sum that it has kept on the GPU. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#define HOLDS(condition) require(__LINE__, condition)

enum {
    SIZE = 4096,
    DESCRIPTORS = 1024
};

static const char DATA[] = "the program's data";
static unsigned char *device;
static void *plugin;

static void require(int line, int holds) {
    if (holds)
        return;
    printf("line %d does not hold\n", line);
    exit(99);
}

static void first_bug(void) {
    printf("first %d\n", cudaMemset(device, 0, SIZE + 1)); // @first
}

static void second_bug(void) {
    printf("second %d\n", cudaFree(device + 1)); // @second
}

static void open_plugin(void) {
    HOLDS((plugin = dlopen("./libplugin.so", RTLD_NOW)) != NULL);
}

static void close_plugin(void) {
    HOLDS(dlclose(plugin) == 0);
}

static void plugin_bug(void) {
    int (*clear)(void *, size_t) = (int (*)(void *, size_t))dlsym(plugin, "plugin_clear");
    printf("plugin %d\n", clear(device, SIZE + 1));
}

static void other_plugin_bug(void) {
    int (*probe)(int) = (int (*)(int))dlsym(plugin, "plugin_probe");
    printf("plugin %d\n", probe(77));
}

static int open_with_data(int flags) {
    int file = open("data", O_RDWR | O_CREAT | flags, 0600);
    HOLDS(file >= 0 && pwrite(file, DATA, strlen(DATA), 0) == (ssize_t)strlen(DATA));
    return file;
}

static void close_stderr(void) {
    HOLDS(close(STDERR_FILENO) == 0);
}

static void fclose_stderr(void) {
    HOLDS(fclose(stderr) == 0);
}

static void open_data(void) {
    HOLDS(open_with_data(0) == STDERR_FILENO);
}

static void open_data_as_python(void) {
    HOLDS(open_with_data(O_CLOEXEC) == STDERR_FILENO);
}

static void redirect(void) {
    HOLDS(dup2(open("errors", O_WRONLY | O_CREAT, 0600), STDERR_FILENO) == STDERR_FILENO);
}

static void reopen(void) {
    HOLDS(freopen("errors", "w", stderr) != NULL);
}

static void assign(void) {
    HOLDS((stderr = fopen("errors", "w")) != NULL);
}

static void close_all(void) {
    for (int file = STDERR_FILENO + 1; file < DESCRIPTORS; file++)
        (void)close(file);
}

static void limit(int resource, rlim_t value) {
    HOLDS(setrlimit(resource, &(struct rlimit){value, value}) == 0);
}

/* A few numbers stay free. */
static void reuse_all(void) {
    close_all();
    int data = open_with_data(0);
    for (int file = data + 1; file < DESCRIPTORS - 16; file++)
        HOLDS(dup2(data, file) == file);
}

/* They share one offset, which any read or write would move. */
static void check_all(void) {
    for (int file = STDERR_FILENO + 1; file < DESCRIPTORS - 16; file++)
        HOLDS(lseek(file, 0, SEEK_CUR) == 0 && fcntl(file, F_GETFD) == 0);
}

static void allow_no_descriptors(void) {
    limit(RLIMIT_NOFILE, STDERR_FILENO + 1);
}

static void allow_small_files(void) {
    limit(RLIMIT_FSIZE, 100);
}

static void *allocate(void *unused) {
    void *block;
    HOLDS(cudaMalloc(&block, SIZE) == cudaSuccess && cudaFree(block) == cudaSuccess);
    return unused;
}

/* A new thread's stack makes the unwinder probe memory. */
static void thread(void) {
    pthread_t worker;
    HOLDS(pthread_create(&worker, NULL, allocate, NULL) == 0 && pthread_join(worker, NULL) == 0);
}

static void change_folder(void) {
    HOLDS(chdir("/") == 0);
}

static void clear_environment(void) {
    for (char **entry = environ; *entry; entry++)
        memset(*entry, 0, strlen(*entry));
    HOLDS(clearenv() == 0);
}

static void ignore(int number) {
    (void)number;
}

static void start_timer(void) {
    HOLDS(signal(SIGALRM, ignore) != SIG_ERR);
    HOLDS(setitimer(ITIMER_REAL, &(struct itimerval){{0, 100000}, {0, 100000}}, NULL) == 0);
}

#define STEP(name)                                                                                 \
    { #name, name }

static const struct {
    const char *name;
    void (*take)(void);
} STEPS[] = {
    STEP(first_bug),
    STEP(second_bug),
    STEP(open_plugin),
    STEP(close_plugin),
    STEP(plugin_bug),
    STEP(other_plugin_bug),
    STEP(close_stderr),
    STEP(fclose_stderr),
    STEP(open_data),
    STEP(open_data_as_python),
    STEP(redirect),
    STEP(reopen),
    STEP(assign),
    STEP(close_all),
    STEP(reuse_all),
    STEP(check_all),
    STEP(allow_no_descriptors),
    STEP(allow_small_files),
    STEP(thread),
    STEP(change_folder),
    STEP(clear_environment),
    STEP(start_timer),
};

/* Any other word is a shell command. */
static void take(const char *step) {
    for (size_t i = 0; i < sizeof STEPS / sizeof *STEPS; i++) {
        if (strcmp(STEPS[i].name, step) == 0) {
            STEPS[i].take();
            return;
        }
    }
    HOLDS(system(step) == 0); // NOLINT(cert-env33-c)
}

/* A step that starts with @ comes before CUDA has opened files of its own. */
int main(int argc, char **argv) {
    unsigned char bytes[SIZE];
    int sum = 0;
    int next = 1;
    for (; next < argc && argv[next][0] == '@'; next++)
        take(argv[next] + 1);
    HOLDS(cudaMalloc((void **)&device, SIZE) == cudaSuccess); // @allocated
    HOLDS(cudaMemset(device, 3, SIZE) == cudaSuccess);
    for (; next < argc; next++)
        take(argv[next]);
    HOLDS(cudaMemcpy(bytes, device, SIZE, cudaMemcpyDeviceToHost) == cudaSuccess);
    for (size_t i = 0; i < SIZE; i++)
        sum += bytes[i];
    printf("sum %d\n", sum);
    return 0;
}
