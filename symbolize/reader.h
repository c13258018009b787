/* A libdwarf session over sections that we map ourselves. Left to open the file, libdwarf would
 * copy each section whole, and its releases differ in which compressions and packages they
 * understand.
 *
 * All that differs between the API of the releases named by date and that of 0.3 and later is here.
 */
#ifndef CUDACHECK_SYMBOLIZE_READER_H
#define CUDACHECK_SYMBOLIZE_READER_H

#include "symbolize/section.h"

#include <dwarf.h>
#include <libdwarf.h>

/* For a call's error argument, which may not be NULL. The session frees what lands here. */
#define IGNORED_ERROR (&(Dwarf_Error){NULL})

typedef enum {
    DEBUG_INFO,
    DEBUG_ABBREV,
    DEBUG_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_LINE,
    DEBUG_LINE_STR,
    DEBUG_ADDR,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_SECTION_COUNT,
} DebugSection;

#ifdef DW_LIBDWARF_VERSION_MINOR
typedef Dwarf_Obj_Access_Interface_a ReaderInterface;
#else
typedef Dwarf_Obj_Access_Interface ReaderInterface;
#endif

typedef struct Reader Reader;
struct Reader {
    Section sections[DEBUG_SECTION_COUNT];
    bool split; /* the sections are those of a .dwo or .dwp file */
    Dwarf_Debug session;
    ReaderInterface interface;
    Reader *supplement; /* holds what dwz moved out of this file; not owned */
};

typedef struct {
    Dwarf_Die root; /* the caller's to free; NULL when it cannot be read */
    unsigned version;
    unsigned offset_size;
    uint64_t dwo_id; /* ties a skeleton to its split unit, since DWARF 5 */
} UnitHeader;

/* Fills `reader`, which must not move afterwards. The file must stay open until reader_close. */
void reader_find_sections(Reader *reader, const ElfFile *file, bool split);

/* False when there is no DWARF that libdwarf accepts. */
bool reader_start(Reader *reader);

/* Accepts a reader that is zeroed or was never started. */
void reader_close(Reader *reader);

/* Steps through the units, once. False after the last that can be read. */
bool reader_next_unit(Reader *reader, UnitHeader *header);

/* The entry at this offset in .debug_info, for the caller to free, or NULL. */
Dwarf_Die reader_die_at(const Reader *reader, uint64_t offset);

#endif
