/* Reads debugging information entries, with any failure taken as "not there". Each entry that is
 * returned is the caller's to free. */
#ifndef CUDACHECK_SYMBOLIZE_DIE_H
#define CUDACHECK_SYMBOLIZE_DIE_H

#include "symbolize/reader.h"

/* Walks of the tree go no deeper, since a damaged file can nest without end. */
enum {
    DIE_DEPTH_MAX = 512
};

typedef struct {
    unsigned form;   /* 0 when the attribute is missing or is not a number */
    uint64_t number; /* a constant, an address, an index, or an offset within a section */
} DieValue;

DieValue die_value(Dwarf_Die die, unsigned attribute);
uint64_t die_number_or(Dwarf_Die die, unsigned attribute, uint64_t fallback);
bool form_is_address_index(unsigned form);

/* The link to the entry that `die` is a copy or the definition of. */
DieValue die_origin(Dwarf_Die die);

bool die_flag(Dwarf_Die die, unsigned attribute);

/* NULL when missing. Lasts as long as the reader. */
const char *die_string(Dwarf_Die die, unsigned attribute);

unsigned die_tag(Dwarf_Die die);
uint64_t die_offset(Dwarf_Die die);

Dwarf_Die die_first_child(Dwarf_Die die);

/* Frees `die` and returns its next sibling. */
Dwarf_Die die_advance(const Reader *reader, Dwarf_Die die);

/* Accepts NULL. */
void die_free(Dwarf_Die die);

#endif
