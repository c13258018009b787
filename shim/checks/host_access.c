#include "shim/checks/host_access.h"

#include "shim/checks/cite.h"

Finding *check_host_access(uint64_t address, bool is_write, bool may_be_planned) {
    Allocation block;
    if (!allocation_containing(address, &block) || block.kind == MEMORY_REGISTERED)
        return NULL;
    bool on_device = memory_is_device_only(block.kind);
    if (block.fate >= FATE_FREED ? may_be_planned : !on_device)
        return NULL;
    Phrase fate = block.fate == FATE_LIVE ? (Phrase){""} : phrase(" that %s", ending_words(&block));
    Finding *finding = finding_new(
        "host-access", PROVEN, "host code %s byte %s of %s%s", is_write ? "writes" : "reads",
        grouped(address - block.base).text, allocation_words(&block).text, fate.text);
    if (on_device)
        finding_hint(finding, "only the GPU can follow a device pointer; copy the data with "
                              "cudaMemcpy, or allocate it with cudaMallocManaged");
    return cite_allocation(finding, NULL, &block);
}
