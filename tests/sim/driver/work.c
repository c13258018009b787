#include "tests/sim/driver/work.h"

#include "tests/sim/driver/fault.h"
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/writer.h"

#include <stdlib.h>

struct work {
    struct work *next;
    uint64_t ticket;
    struct CUstream_st stream; // a copy, since a stream may be destroyed before its work is done
    struct node node;
};

static struct work *queue;
static uint64_t last_ticket;
static bool has_thread;

static bool is_selected(const struct work *work, struct selection selection) {
    return (!selection.context || selection.context == work->stream.context) &&
           (!selection.stream || stream_covers(selection.stream, &work->stream)) &&
           (!selection.ticket || selection.ticket == work->ticket);
}

static struct work **link_to(struct selection selection) {
    struct work **link = &queue;
    while (*link && !is_selected(*link, selection))
        link = &(*link)->next;
    return link;
}

static void discard(struct work **link) {
    struct work *work = *link;
    *link = work->next;
    node_release(&work->node);
    free(work);
}

static bool is_stopped(const struct context *context) {
    return context->dumping && !context->coasting;
}

static bool stalls_after_stray_store(const struct node *node) {
    return node->type == NODE_KERNEL || node->type == NODE_TIMESTAMP ||
           (node->type == NODE_TRANSFER && node->transfer.element_size);
}

static bool is_held_back(const struct work *work) {
    for (const struct work *earlier = queue; earlier != work; earlier = earlier->next) {
        if (stream_covers(&work->stream, &earlier->stream) ||
            stream_covers(&earlier->stream, &work->stream))
            return true;
    }
    const struct context *context = work->stream.context;
    return context->coasting ? stalls_after_stray_store(&work->node) : context->dumping;
}

static bool run_kernel(const struct launch *launch, struct context *context) {
    CUresult status = play(launch, context);
    if (status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY)
        fault_raise(context, launch, status);
    return status != CUDA_ERROR_NOT_READY;
}

// Returns whether the work is over.
static bool run(const struct node *node, struct context *context) {
    if (context->fault)
        return node->type != NODE_HOST || !node->host.callback || context->drops_callbacks;
    if (node->type == NODE_KERNEL)
        return run_kernel(&node->launch, context);
    if (node->type == NODE_WAIT)
        return !*link_to((struct selection){.ticket = node->ticket});
    if (node->type == NODE_TRANSFER && transfer_check(&node->transfer) == CUDA_SUCCESS)
        transfer_run(&node->transfer);
    if (node->type == NODE_ALLOCATE && !block_overlapping(node->block.address, node->block.size))
        block_insert(node->block);
    if (node->type == NODE_FREE && block_starting_at(node->block.address))
        block_remove(block_starting_at(node->block.address));
    return node->type != NODE_HOST;
}

static void advance(void) {
    for (struct work **link = &queue; *link;) {
        if (!is_held_back(*link) && run(&(*link)->node, (*link)->stream.context))
            discard(link);
        else
            link = &(*link)->next;
    }
}

static void call_host(const struct work *work) {
    struct host_call host = work->node.host;
    struct selection selection = {.ticket = work->ticket};
    CUresult status = work->stream.context->fault;
    driver_unlock();
    call_forbid(true);
    if (host.callback)
        host.callback(host.stream, status, host.data);
    else
        host.function(host.data);
    call_forbid(false);
    driver_lock();
    if (*link_to(selection))
        discard(link_to(selection));
}

static void *serve_queue(void *unused) {
    driver_lock();
    for (advance(); queue; advance()) {
        const struct work *work = queue;
        while (work && (work->node.type != NODE_HOST || is_held_back(work)))
            work = work->next;
        if (work)
            call_host(work);
        else
            driver_pause();
    }
    has_thread = false;
    driver_unlock();
    return NULL;
}

static void enqueue(const struct node *node, CUstream stream) {
    struct work *work = allocate_or_abort(sizeof *work);
    *work = (struct work){NULL, last_ticket, *stream, node_copy(node)};
    *link_to((struct selection){.ticket = UINT64_MAX}) = work;
    advance();
    if (queue && !has_thread) {
        has_thread = true;
        driver_start_thread(serve_queue, NULL);
    }
}

uint64_t work_submit(const struct node *node, CUstream stream) {
    last_ticket++;
    if (stream->capture) {
        stream->last_node = (CUgraphNode)graph_add(stream->capture, node);
    } else if (node->type == NODE_CHILD) {
        for (const struct node *each = node->child->first; each; each = each->next)
            work_submit(each, stream);
    } else if (!node->disabled) {
        if (node->type == NODE_KERNEL || node->type == NODE_TRANSFER)
            writer_tell_of_work();
        if (node->type == NODE_KERNEL && !stream->busy_since)
            stream->busy_since = last_ticket;
        if (queue || stream->context->dumping || !run(node, stream->context))
            enqueue(node, stream);
    }
    return last_ticket;
}

bool work_is_pending(struct selection selection) {
    advance();
    return *link_to(selection) || (selection.context && is_stopped(selection.context));
}

void work_wait(struct selection selection) {
    while (work_is_pending(selection))
        driver_pause();
}

const struct launch *work_running_kernel(struct context **context) {
    advance();
    for (const struct work *work = queue; work; work = work->next) {
        if (work->node.type == NODE_KERNEL && !is_held_back(work)) {
            *context = work->stream.context;
            return &work->node.launch;
        }
    }
    return NULL;
}

void work_drop(const struct context *context) {
    for (struct work **link; *(link = link_to((struct selection){.context = context}));)
        discard(link);
    while (context->coasting)
        driver_pause();
    work_wait((struct selection){.context = context});
}
