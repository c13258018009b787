#include "shim/checks/architecture.h"

#include "shim/api/driver.h"
#include "shim/base/map.h"
#include "shim/base/names.h"
#include "shim/base/peek.h"
#include "shim/checks/image.h"
#include "shim/state/code.h"

#include <string.h>

/* The runtime remembers the failure, and later refuses launches without asking the driver. */
static const char *_Atomic last_holdings;

static const char *holdings_of(const Call *call) {
    uint64_t image = call_get(call, ROLE_IMAGE);
    if (!image)
        image = code_image(call_get(call, ROLE_CODE));
    Phrase list = image_architectures(image);
    if (list.text[0])
        last_holdings = name_keep(list.text, sizeof list.text);
    else if (image || call->root->function->layer == LAYER_DRIVER)
        return NULL;
    return last_holdings;
}

static const char *kernel_of(const Call *call) {
    char symbol[2048];
    if (!peek_string(symbol, sizeof symbol, call_get(call, ROLE_NAME)) ||
        call->operation->kind == OP_ALLOCATE)
        return NULL;
    return name_keep(symbol, sizeof symbol);
}

Finding *explain_architecture(const Call *call) {
    const char *holdings = holdings_of(call);
    int major = driver_device_attribute(DEVICE_CAPABILITY_MAJOR);
    int gpu = major * 10 + driver_device_attribute(DEVICE_CAPABILITY_MINOR);
    Finding *finding = finding_new("wrong-architecture", EXPLAINS_FAILURE,
                                   "%s finds no code that this GPU can run", call_name(call).text);
    if (!finding)
        return NULL;
    finding->kernel = kernel_of(call);
    finding->cause = hash_mix((uint64_t)finding->id, (uint64_t)holdings);
    if (holdings)
        finding_hint(finding, "the binary holds %s%s; ", holdings,
                     strstr(holdings, "PTX") ? "" : " and no PTX");
    if (major < 0)
        return finding_hint(finding, "build it with -arch=native");
    return finding_hint(finding, "this GPU needs sm_%d: add -gencode arch=compute_%d,code=sm_%d",
                        gpu, gpu, gpu);
}
