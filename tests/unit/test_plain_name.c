/* Names of variables and kernels are demangled, and anything else is left as it is. */
#include "shim/base/plain_name.h"
#include "tests/unit/unit.h"

static const struct {
    const char *symbol, *plain;
} NAMES[] = {
    {"table", "table"},
    {"_ZL5table", "table"},
    {"_ZN2ns5tableE", "ns::table"},
    {"_ZN2nsL5tableE", "ns::table"},
    {"_ZN12_GLOBAL__N_15tableE", "table"},
    {"_ZN11_INTERNAL_a2ns5tableE", "ns::table"},
    {"_Z5tableIfE", "_Z5tableIfE"},
    {"_ZN2ns99cutE", "_ZN2ns99cutE"},
    {"_ZN2ns5table", "_ZN2ns5table"},
    {"_Z", "_Z"},
};

static const struct {
    const char *symbol, *plain;
} FUNCTIONS[] = {
    {"gather", "gather"},
    {"_Z5blend9BlendArgs", "blend"},
    {"_ZN2ns4fillIfEEvPT_", "ns::fill"},
    {"_ZN12_GLOBAL__N_14fillEPf", "fill"},
    {"_ZZ4mainENKUlvE_clEv", "_ZZ4mainENKUlvE_clEv"},
};

int main(void) {
    for (size_t i = 0; i < COUNT(FUNCTIONS); i++)
        CHECK_FOR(FUNCTIONS[i].symbol,
                  strcmp(plain_function_name(FUNCTIONS[i].symbol).text, FUNCTIONS[i].plain) == 0);
    for (size_t i = 0; i < COUNT(NAMES); i++)
        CHECK_FOR(NAMES[i].symbol, strcmp(plain_name(NAMES[i].symbol).text, NAMES[i].plain) == 0);
    return 0;
}
