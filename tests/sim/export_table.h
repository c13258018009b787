// What the runtime gets from cuGetExportTable, the driver's private interface.
#pragma once

#define EXPORT_TABLE_ID "simulated driver"

struct export_table {
    // Hands the reason for an error that the runtime found to the driver's log callbacks.
    void (*log_error)(const char *reason);
};
