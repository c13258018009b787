/* The library's own calls to the driver. They are not intercepted, and the runtime's last error
 * does not see them. One that the driver lacks fails, as do all when no driver is loaded. */
#ifndef CUDACHECK_SHIM_API_DRIVER_H
#define CUDACHECK_SHIM_API_DRIVER_H

#include "shim/base/dynamic.h"

/* Takes the functions from a newly loaded libcuda. */
void driver_attach(const Dynamic *library);

/* Whether this thread is inside one of these calls. */
bool driver_call_is_ours(void);

/* Whether that call was made further down the stack, as it seems after a longjmp out of it. */
bool driver_call_is_below(const void *stack_address);

/* By its exported name; NULL when there is none. */
void *driver_function(const char *name);

/* Calls any function with up to six integers or pointers, which need a cast to uint64_t. The name
 * is the exported one, such as cuMemAlloc_v2, and is looked up each time. */
enum {
    DRIVER_WORDS = 6
};
uint32_t driver_call(const char *name, const uint64_t *words);
#define DRIVER_CALL(name, ...) driver_call(#name, (const uint64_t[DRIVER_WORDS]){__VA_ARGS__})

/* Asks for the driver's log lines, once for each time that it is loaded. */
typedef void DriverLog(void *context, int level, char *message, size_t length);
void driver_listen(DriverLog *log);

/* Questions that a stream capture allows. A number is -1, and a handle 0, when there is no answer.
 */
int driver_version(void); /* remembered after the driver is closed */
int driver_device_count(void);
uint64_t driver_current_context(void);
int driver_current_device(void);
int driver_device_attribute(int attribute);
int driver_kernel_attribute(uint64_t kernel, bool is_function, int attribute);
bool driver_primary_context_is_gone(int device);
bool driver_knows_pointer(uint64_t address);
bool driver_address_range(uint64_t address, uint64_t *base, uint64_t *size);
bool driver_memory_info(uint64_t *free, uint64_t *total);
bool driver_stream_is_capturing(uint64_t stream);

/* The current context's sticky status, with no wait; anything else means that it has none. */
uint32_t driver_context_status(void);

/* Between these, this thread's waits break no capture of another stream. */
int driver_relax_capture(void);
void driver_restore_capture(int mode);

/* These would break a capture. Each returns the driver's status. */
uint32_t driver_query_stream(uint64_t stream);
uint32_t driver_record_event(uint64_t event, uint64_t stream);
uint32_t driver_synchronize(void);
uint32_t driver_free(uint64_t address, bool is_pinned);

#endif
