// Delivers the driver's messages to the callbacks of cuLogsRegisterCallback, on the calling thread.
#pragma once

void log_error(const char *message);
void log_warning(const char *message);
