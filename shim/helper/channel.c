#include "shim/helper/channel.h"

#include "common/rewrite_limits.h"
#include "shim/base/descriptors.h"
#include "shim/base/lock.h"
#include "shim/base/self.h"
#include "shim/helper/patience.h"
#include "shim/helper/spawn.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 120000,
    FAILURE_LIMIT = 3
};

typedef struct {
    Descriptor socket;
    pid_t helper;
    int failures, last_error;
    int patience_ms;
    bool forgives; /* only failures in a row count */
} Channel;

/* A module that ends its helper must not cost the reports their source lines. That helper gives up
 * by itself, a little before we would. */
static Channel reporter = {.socket.number = -1, .patience_ms = PATIENCE_MS};
static Channel rewriter = {
    .socket.number = -1, .patience_ms = (REWRITE_PATIENCE_S + 10) * 1000, .forgives = true};

/* The program may have closed the descriptor, or the helper been killed since its last reply. */
static bool is_connected(const Channel *channel) {
    struct pollfd end = {channel->socket.number, POLLRDHUP, 0};
    return descriptor_is_intact(&channel->socket) && poll(&end, 1, 0) <= 0;
}

void helper_forget(void) {
    descriptor_close(&reporter.socket);
    descriptor_close(&rewriter.socket);
}

static int spawn_beside_library(const char *name, int far_end, pid_t *helper) {
    Text path = self_path_to(name);
    struct stat status;
    char verb[] = "helper";
    bool found = !path.failed && stat(path.data, &status) == 0 && S_ISREG(status.st_mode);
    int error = found ? spawn_unseen((char *[]){path.data, verb, NULL}, far_end, helper) : ENOENT;
    text_release(&path);
    return error;
}

static int start(Channel *channel) {
    int ends[2];
    descriptor_close(&channel->socket);
    if (getauxval(AT_SECURE))
        return EPERM;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    channel->socket = descriptor_note(descriptor_move_up(ends[0]));
    int far_end = descriptor_move_up(ends[1]);
    int error = channel->socket.number < 0 || far_end < 0
                    ? EMFILE
                    : spawn_beside_library("cudacheck", far_end, &channel->helper);
    if (error == ENOENT)
        error = spawn_beside_library("../bin/cudacheck", far_end, &channel->helper);
    if (far_end >= 0)
        close(far_end);
    return error;
}

/* Another thread of the program may take the descriptor over meanwhile. */
static int await(const Channel *channel, Patience *patience, short event) {
    if (errno != EAGAIN && errno != EINTR)
        return errno;
    int error = patience_wait(patience, channel->socket.number, event);
    return descriptor_is_intact(&channel->socket) ? error : EBADF;
}

/* A raw system call, because a sanitizer's wrapper would judge the program's bytes. */
static int send_whole(const Channel *channel, Patience *patience, Word bytes) {
    int error = 0;
    for (size_t done = 0; done < bytes.length && !error;) {
        ssize_t sent = syscall(SYS_sendto, channel->socket.number, bytes.start + done,
                               bytes.length - done, MSG_NOSIGNAL | MSG_DONTWAIT, NULL, 0);
        if (sent >= 0)
            done += (size_t)sent;
        else
            error = await(channel, patience, POLLOUT);
    }
    return error;
}

/* The reply is the line "FINGERPRINT LOCATION_BYTES TEXT_BYTES [suppressed]", then those bytes. */
static bool parse_reply(const Text *reply, Reply *parsed) {
    const char *body = reply->data ? strchr(reply->data, '\n') : NULL;
    if (!body++)
        return false;
    char *rest;
    uint64_t fingerprint = strtoull(reply->data, &rest, 16);
    size_t location_size = strtoull(rest, &rest, 10);
    size_t text_size = strtoull(rest, &rest, 10);
    size_t received = reply->length - (size_t)(body - reply->data);
    if (received < location_size || received - location_size < text_size)
        return false;
    parsed->fingerprint = fingerprint;
    parsed->is_suppressed = starts_with(rest, " suppressed");
    text_add_bytes(&parsed->location, body, location_size);
    text_add_bytes(&parsed->text, body + location_size, text_size);
    return true;
}

static int receive(const Channel *channel, Patience *patience, Reply *parsed) {
    Text reply = {0};
    int error = 0;
    while (!error && !parse_reply(&reply, parsed)) {
        char piece[2048];
        ssize_t size = recv(channel->socket.number, piece, sizeof piece, MSG_DONTWAIT);
        if (size > 0)
            text_add_bytes(&reply, piece, (size_t)size);
        else if (size == 0)
            error = ECONNRESET;
        else
            error = await(channel, patience, POLLIN);
        if (reply.failed)
            error = ENOMEM;
    }
    text_release(&reply);
    return error;
}

static int exchange(Channel *channel, const Text *request, const Word *images, size_t count,
                    Reply *reply) {
    if (channel->failures >= FAILURE_LIMIT)
        return channel->last_error;
    int error = is_connected(channel) ? 0 : start(channel);
    Patience patience = {channel->helper, (uint64_t)channel->patience_ms};
    if (!error)
        error = send_whole(channel, &patience, (Word){request->data, request->length});
    for (size_t i = 0; i < count && !error; i++)
        error = send_whole(channel, &patience, images[i]);
    if (!error)
        error = receive(channel, &patience, reply);
    if (!error && channel->forgives)
        channel->failures = 0;
    if (!error)
        return reply->text.failed || reply->location.failed ? ENOMEM : 0;
    descriptor_close(&channel->socket);
    channel->failures = error == ETIMEDOUT ? FAILURE_LIMIT : channel->failures + 1;
    return channel->last_error = error;
}

static int ask(Channel *channel, const Text *request, const Word *images, size_t count,
               Reply *reply) {
    *reply = (Reply){0};
    if (request->failed)
        return ENOMEM;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lock_take(LOCK_HELPER);
    int error = exchange(channel, request, images, count, reply);
    lock_drop(LOCK_HELPER);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

int helper_ask(const Text *request, Reply *reply) {
    return ask(&reporter, request, NULL, 0, reply);
}

int helper_ask_to_rewrite(const Text *request, const Word *images, size_t count, Reply *reply) {
    return ask(&rewriter, request, images, count, reply);
}

const char *helper_failure(int error) {
    if (error == ETIMEDOUT)
        return "it did not answer in time";
    return error == ENOENT ? "it is neither beside libcudacheck.so nor in ../bin" : strerror(error);
}

void reply_release(Reply *reply) {
    text_release(&reply->location);
    text_release(&reply->text);
}
