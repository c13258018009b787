#include "shim/checks/parameter_types.h"

#include "shim/base/heap.h"
#include "shim/base/json.h"
#include "shim/base/lock.h"
#include "shim/base/names.h"
#include "shim/helper/channel.h"

#include <string.h>

enum {
    TYPE_NAME_LIMIT = 80
};

static const KernelTypes NO_TYPES = {AUTHOR_UNKNOWN};

static Author author_in(const char *line) {
    if (starts_with(line, "library"))
        return AUTHOR_LIBRARY;
    return starts_with(line, "lambda") ? AUTHOR_LAMBDA : AUTHOR_PROGRAM;
}

static ParameterType type_in(const char *line) {
    const char *tab = strchr(line, '\t');
    if (!tab++)
        return (ParameterType){CLASS_UNKNOWN};
    TypeClass other = starts_with(line, "scalar") ? CLASS_SCALAR : CLASS_STRUCT;
    return (ParameterType){starts_with(line, "pointer") ? CLASS_POINTER : other,
                           strlen(tab) <= TYPE_NAME_LIMIT ? name_keep(tab, TYPE_NAME_LIMIT) : NULL};
}

/* Types that do not fit the layout are another kernel's, or were misread. */
static const KernelTypes *read_reply(char *rest, const Signature *signature) {
    KernelTypes *types = heap_allocate(sizeof *types + signature->count * sizeof(ParameterType));
    if (!types)
        return &NO_TYPES;
    types->author = author_in(strsep(&rest, "\n"));
    size_t count = 0;
    bool fits = true;
    for (const char *line; fits && (line = strsep(&rest, "\n")) && *line; count++) {
        ParameterType type = type_in(line);
        fits = count < signature->count && (type.type_class != CLASS_POINTER ||
                                            signature->parameters[count].size == sizeof(void *));
        if (fits)
            types->parameters[count] = type;
    }
    types->count = fits && count == signature->count ? count : 0;
    return types;
}

static const KernelTypes *ask(const Signature *signature) {
    Text request = {0};
    Reply reply;
    text_add(&request, "{");
    json_string(&request, "parameters", signature->name);
    text_add(&request, "}\n");
    bool answered = helper_ask(&request, &reply) == 0 && reply.text.length;
    const KernelTypes *types = answered ? read_reply(reply.text.data, signature) : &NO_TYPES;
    reply_release(&reply);
    text_release(&request);
    return types;
}

const KernelTypes *types_of(const Signature *signature) {
    KernelNotes *notes = signature->notes;
    if (!notes->types && signature->name[0] && !lock_held_here())
        notes->types = ask(signature);
    const KernelTypes *types = notes->types;
    return types ? types : &NO_TYPES;
}

TypeClass parameter_class(const KernelTypes *types, size_t index) {
    return types && index < types->count ? types->parameters[index].type_class : CLASS_UNKNOWN;
}

Phrase argument_words(const KernelTypes *types, const ArgumentWord *word) {
    if (word->index == NO_PARAMETER)
        return phrase("the word at byte %zu of the arguments", word->offset);
    const char *type = word->index < types->count ? types->parameters[word->index].name : NULL;
    Phrase argument = type ? phrase("argument %zu (%s)", word->index + 1, type)
                           : phrase("argument %zu", word->index + 1);
    if (word->is_whole && parameter_class(types, word->index) != CLASS_STRUCT)
        return argument;
    return phrase("the word at byte %zu of %s", word->offset, argument.text);
}
