// Names and texts of the status codes that the simulator returns. The driver and the runtime use
// the same numbers.
#pragma once

struct error {
    int code;
    const char *driver_name; // NULL for a code that only the runtime has
    const char *runtime_name;
    const char *text;
};

// Returns NULL for an unknown code.
const struct error *error_find(int code);
