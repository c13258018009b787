#include "tests/sim/driver/log.h"

#include <cuda.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_LISTENERS = 16
};

#if CUDA_VERSION < 12090
typedef enum {
    CU_LOG_LEVEL_ERROR,
    CU_LOG_LEVEL_WARNING
} CUlogLevel;
typedef void (*CUlogsCallback)(void *user_data, CUlogLevel level, char *message, size_t length);
typedef struct CUlogsCallbackEntry_st *CUlogsCallbackHandle;
#endif

static struct CUlogsCallbackEntry_st {
    _Atomic(CUlogsCallback) callback;
    void *user_data;
} listeners[MAX_LISTENERS];
static atomic_int listener_count;

static void deliver(CUlogLevel level, const char *message) {
    char text[512];
    snprintf(text, sizeof text, "%s", message);
    for (int i = 0; i < MAX_LISTENERS; i++) {
        CUlogsCallback callback = listeners[i].callback;
        if (callback)
            callback(listeners[i].user_data, level, text, strlen(text));
    }
}

void log_error(const char *message) {
    deliver(CU_LOG_LEVEL_ERROR, message);
}

void log_warning(const char *message) {
    deliver(CU_LOG_LEVEL_WARNING, message);
}

CUresult cuLogsRegisterCallback(CUlogsCallback callback, void *user_data,
                                CUlogsCallbackHandle *handle) {
    if (!callback)
        return CUDA_ERROR_INVALID_VALUE;
    int index = listener_count++;
    if (index >= MAX_LISTENERS)
        return CUDA_ERROR_OUT_OF_MEMORY;
    listeners[index].user_data = user_data;
    listeners[index].callback = callback;
    if (handle)
        *handle = &listeners[index];
    return CUDA_SUCCESS;
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle handle) {
    if (!handle)
        return CUDA_ERROR_INVALID_VALUE;
    handle->callback = NULL;
    return CUDA_SUCCESS;
}
