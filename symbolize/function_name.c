#include "symbolize/function_name.h"

#include "symbolize/demangle.h"
#include "symbolize/die.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Real chains have three or four links; a damaged one may be a circle. */
enum {
    ORIGIN_LINKS_MAX = 16
};

typedef struct {
    const char *mangled;
    const char *plain;
    bool is_external;
    const Reader *reader; /* with `offset`, the end of the chain: the declaration */
    uint64_t offset;
} Declaration;

static bool follow_origin(Declaration *found, Dwarf_Die die) {
    DieValue link = die_origin(die);
    bool in_supplement = link.form == DW_FORM_GNU_ref_alt;
    if (!link.form || (in_supplement && !found->reader->supplement))
        return false;
    if (in_supplement)
        found->reader = found->reader->supplement;
    found->offset = link.number;
    return true;
}

static Declaration find_declaration(const Reader *reader, uint64_t offset) {
    Declaration found = {.reader = reader, .offset = offset};
    bool more = true;
    for (int links = 0; more && links < ORIGIN_LINKS_MAX; links++) {
        Dwarf_Die die = reader_die_at(found.reader, found.offset);
        if (!die)
            break;
        found.is_external |= die_flag(die, DW_AT_external);
        if (!found.mangled)
            found.mangled = die_string(die, DW_AT_linkage_name);
        if (!found.mangled)
            found.mangled = die_string(die, DW_AT_MIPS_linkage_name);
        if (!found.plain)
            found.plain = die_string(die, DW_AT_name);
        more = follow_origin(&found, die);
        die_free(die);
    }
    return found;
}

static Dwarf_Die unit_holding(const Reader *reader, uint64_t offset) {
    Dwarf_Die die = reader_die_at(reader, offset);
    Dwarf_Off unit;
    bool found = die && dwarf_CU_dieoffset_given_die(die, &unit, IGNORED_ERROR) == DW_DLV_OK;
    die_free(die);
    return found ? reader_die_at(reader, unit) : NULL;
}

/* Frees `parent`, and returns its child that has the entry at `offset` below it, or NULL. */
static Dwarf_Die descend_towards(const Reader *reader, Dwarf_Die parent, uint64_t offset) {
    uint64_t last = 0;
    Dwarf_Die die = die_first_child(parent);
    for (; die && die_offset(die) <= offset; die = die_advance(reader, die))
        last = die_offset(die);
    die_free(die);
    die_free(parent);
    return last && last != offset ? reader_die_at(reader, last) : NULL;
}

/* GCC gives a closure's type no name, but marks its call operator as the compiler's own. */
static bool is_closure(const Reader *reader, Dwarf_Die type) {
    for (Dwarf_Die die = die_first_child(type); die; die = die_advance(reader, die)) {
        const char *name = die_string(die, DW_AT_name);
        if (name && strstr(name, "operator()") == name && die_flag(die, DW_AT_artificial)) {
            die_free(die);
            return true;
        }
    }
    return false;
}

/* NULL for an entry that adds nothing to the names within it, such as a block. */
static const char *qualifier_of(const Reader *reader, Dwarf_Die die) {
    const char *name = die_string(die, DW_AT_name);
    switch (die_tag(die)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        if (name)
            return name;
        return is_closure(reader, die) ? "{lambda}" : "{unnamed type}";
    case DW_TAG_subprogram:
        return find_declaration(reader, die_offset(die)).plain;
    default:
        return NULL;
    }
}

/* Entries have no link to their parents, so these are found from the top of the unit. */
static char *qualified_name(const Declaration *declaration) {
    char *name = NULL;
    size_t size;
    FILE *out = open_memstream(&name, &size);
    if (!out)
        return NULL;
    const Reader *reader = declaration->reader;
    Dwarf_Die die = unit_holding(reader, declaration->offset);
    for (unsigned depth = 0; die && depth < DIE_DEPTH_MAX; depth++) {
        const char *qualifier = qualifier_of(reader, die);
        if (qualifier)
            fprintf(out, "%s::", qualifier);
        die = descend_towards(reader, die, declaration->offset);
    }
    die_free(die);
    fputs(declaration->plain, out);
    fclose(out);
    return name;
}

char *function_name(const Reader *reader, uint64_t offset, const char *symbol) {
    Declaration declaration = find_declaration(reader, offset);
    if (declaration.mangled && is_mangled(declaration.mangled))
        return demangle(declaration.mangled);
    if (symbol && (is_mangled(symbol) || !declaration.plain))
        return demangle(symbol);
    if (declaration.plain)
        return qualified_name(&declaration);
    return declaration.mangled ? strdup(declaration.mangled) : NULL;
}

Linkage function_linkage(const Reader *reader, uint64_t offset) {
    Declaration declaration = find_declaration(reader, offset);
    return (Linkage){.name = declaration.mangled ? declaration.mangled : declaration.plain,
                     .is_external = declaration.is_external};
}
