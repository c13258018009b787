#include "symbolize/die.h"

#include <string.h>

bool form_is_address_index(unsigned form) {
    return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static int read_number(Dwarf_Attribute attribute, unsigned form, Dwarf_Unsigned *number) {
    if (form_is_address_index(form))
        return dwarf_get_debug_addr_index(attribute, number, IGNORED_ERROR);
    switch (form) {
    case DW_FORM_addr:
        return dwarf_formaddr(attribute, number, IGNORED_ERROR);
    case DW_FORM_sec_offset:
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
    case DW_FORM_ref_addr:
    case DW_FORM_GNU_ref_alt:
        return dwarf_global_formref(attribute, number, IGNORED_ERROR);
    case DW_FORM_sdata:
    case DW_FORM_implicit_const:
        return dwarf_formsdata(attribute, (Dwarf_Signed *)number, IGNORED_ERROR);
    default:
        return dwarf_formudata(attribute, number, IGNORED_ERROR);
    }
}

DieValue die_value(Dwarf_Die die, unsigned attribute) {
    Dwarf_Attribute found;
    if (dwarf_attr(die, (Dwarf_Half)attribute, &found, IGNORED_ERROR) != DW_DLV_OK)
        return (DieValue){0};
    DieValue value = {0};
    Dwarf_Half form;
    Dwarf_Unsigned number;
    if (dwarf_whatform(found, &form, IGNORED_ERROR) == DW_DLV_OK &&
        read_number(found, form, &number) == DW_DLV_OK)
        value = (DieValue){.form = form, .number = number};
    dwarf_dealloc_attribute(found);
    return value;
}

uint64_t die_number_or(Dwarf_Die die, unsigned attribute, uint64_t fallback) {
    DieValue value = die_value(die, attribute);
    return value.form ? value.number : fallback;
}

DieValue die_origin(Dwarf_Die die) {
    DieValue link = die_value(die, DW_AT_abstract_origin);
    return link.form ? link : die_value(die, DW_AT_specification);
}

bool die_flag(Dwarf_Die die, unsigned attribute) {
    Dwarf_Attribute found;
    if (dwarf_attr(die, (Dwarf_Half)attribute, &found, IGNORED_ERROR) != DW_DLV_OK)
        return false;
    Dwarf_Bool flag;
    bool is_set = dwarf_formflag(found, &flag, IGNORED_ERROR) == DW_DLV_OK && flag;
    dwarf_dealloc_attribute(found);
    return is_set;
}

const char *die_string(Dwarf_Die die, unsigned attribute) {
    Dwarf_Attribute found;
    if (dwarf_attr(die, (Dwarf_Half)attribute, &found, IGNORED_ERROR) != DW_DLV_OK)
        return NULL;
    char *text;
    int result = dwarf_formstring(found, &text, IGNORED_ERROR);
    dwarf_dealloc_attribute(found);
    /* For a string in a file that it was not given, libdwarf makes up "<DW_FORM_...>". */
    return result == DW_DLV_OK && text && text[0] && strncmp(text, "<DW_", 4) != 0 ? text : NULL;
}

unsigned die_tag(Dwarf_Die die) {
    Dwarf_Half tag;
    return dwarf_tag(die, &tag, IGNORED_ERROR) == DW_DLV_OK ? tag : 0;
}

uint64_t die_offset(Dwarf_Die die) {
    Dwarf_Off offset;
    return dwarf_dieoffset(die, &offset, IGNORED_ERROR) == DW_DLV_OK ? offset : 0;
}

Dwarf_Die die_first_child(Dwarf_Die die) {
    Dwarf_Die child;
    return dwarf_child(die, &child, IGNORED_ERROR) == DW_DLV_OK ? child : NULL;
}

Dwarf_Die die_advance(const Reader *reader, Dwarf_Die die) {
    Dwarf_Die next;
    if (dwarf_siblingof_b(reader->session, die, true, &next, IGNORED_ERROR) != DW_DLV_OK)
        next = NULL;
    /* A damaged DW_AT_sibling could lead in a circle. */
    if (next && die_offset(next) <= die_offset(die)) {
        die_free(next);
        next = NULL;
    }
    die_free(die);
    return next;
}

void die_free(Dwarf_Die die) {
    if (die)
        dwarf_dealloc_die(die);
}
