#include "shim/checks/reason.h"

#include "shim/base/text.h"

#include <stdio.h>
#include <string.h>

void reason_consider(Call *call, const char *line, size_t length) {
    if (call->reason[0] || !line)
        return;
    char *reason = call->reason;
    int kept = (int)(length < REASON_SIZE ? length : REASON_SIZE - 1);
    snprintf(reason, REASON_SIZE, "%.*s", kept, line);
    reason[strcspn(reason, "\n")] = '\0';
    char *referral = strstr(reason, ", to get more information");
    if (referral)
        *referral = '\0';
    if (starts_with(reason, "Returning "))
        reason[0] = '\0';
}
