#include "shim/checks/launch_evidence.h"

#include "shim/checks/cite.h"

unsigned launch_suspicion(const Work *work) {
    Allocation block;
    for (size_t offset = 0; offset < work->argument_size; offset += sizeof(uint64_t))
        if (allocation_containing(work_word(work, offset), &block) && block.fate != FATE_LIVE)
            return 1;
    return 0;
}

void describe_arguments(Finding *finding, const Work *work) {
    Allocation block;
    for (size_t i = 0; work->signature && i < work->signature->count; i++) {
        if (!allocation_containing(work_word(work, work->signature->parameters[i].offset), &block))
            continue;
        Phrase name = phrase("argument %zu", i + 1);
        finding_detail(finding, "%s points into %s%s", name.text, allocation_words(&block).text,
                       fate_clause(&block).text);
        cite_allocation(finding, name.text, &block);
    }
}
