/* A thread that reports the faults and hangs which no call of the program brings to light. It
 * starts with the first launch. */
#ifndef CUDACHECK_SHIM_EMIT_WATCH_H
#define CUDACHECK_SHIM_EMIT_WATCH_H

#include <stdbool.h>

/* Call as a launch is made, with no lock held. */
void watch_start(void);

/* There is news of a dump. */
void watch_wake(void);

typedef enum {
    ENDING_SIGNAL = 1,
    ENDING_CONTEXT,
    ENDING_EXIT
} Ending;

/* Gives unfinished work a short while to end or to fault, and a fault its report. The wait is
 * bounded. Safe in a signal handler. */
void watch_settle(Ending ending);

/* Has the process get a signal again in a moment. False when it cannot. Safe in a signal handler.
 */
bool watch_resend(int number);

/* Between these, the thread keeps out of the driver. They nest. */
void watch_pause(void);
void watch_resume(void);

/* A child of fork has no such thread. */
void watch_forget(void);

#endif
