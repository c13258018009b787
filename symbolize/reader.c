#include "symbolize/reader.h"

#include <string.h>

static const char *const SECTION_NAMES[DEBUG_SECTION_COUNT][2] = {
    [DEBUG_INFO] = {".debug_info", ".debug_info.dwo"},
    [DEBUG_ABBREV] = {".debug_abbrev", ".debug_abbrev.dwo"},
    [DEBUG_STR] = {".debug_str", ".debug_str.dwo"},
    [DEBUG_STR_OFFSETS] = {".debug_str_offsets", ".debug_str_offsets.dwo"},
    [DEBUG_LINE] = {".debug_line", ".debug_line.dwo"},
    [DEBUG_LINE_STR] = {".debug_line_str", ".debug_line_str.dwo"},
    [DEBUG_ADDR] = {".debug_addr", ".debug_addr.dwo"},
    [DEBUG_RANGES] = {".debug_ranges", ".debug_ranges.dwo"},
    [DEBUG_RNGLISTS] = {".debug_rnglists", ".debug_rnglists.dwo"},
};

#if defined(DW_LIBDWARF_VERSION_MINOR) &&                                                          \
    (DW_LIBDWARF_VERSION_MAJOR > 0 || DW_LIBDWARF_VERSION_MINOR >= 7)
typedef Dwarf_Unsigned SectionNumber;
#else
typedef Dwarf_Half SectionNumber;
#endif

/* As in ELF, number 0 is no section. libdwarf is not shown the range lists, which ranges.c reads.
 */
static Section *shown_section(Reader *reader, SectionNumber number) {
    if (number == 0 || number > DEBUG_RANGES || !reader->sections[number - 1].size)
        return NULL;
    return &reader->sections[number - 1];
}

static const char *shown_name(Reader *reader, SectionNumber number) {
    return shown_section(reader, number) ? SECTION_NAMES[number - 1][reader->split] : "";
}

static uint64_t shown_size(Reader *reader, SectionNumber number) {
    const Section *section = shown_section(reader, number);
    return section ? section->size : 0;
}

static Dwarf_Unsigned section_count(void *reader) {
    (void)reader;
    return 1 + DEBUG_RANGES;
}

static Dwarf_Small word_size(void *reader) {
    (void)reader;
    return sizeof(uint64_t);
}

static int load_section(void *reader, SectionNumber number, Dwarf_Small **data, int *error) {
    Section *section = shown_section(reader, number);
    *data = section ? (Dwarf_Small *)section_contents(section).data : NULL;
    if (*data)
        return DW_DLV_OK;
    *error = DW_DLE_MDE;
    return DW_DLV_ERROR;
}

#ifdef DW_LIBDWARF_VERSION_MINOR

static int describe_section(void *reader, SectionNumber number,
                            Dwarf_Obj_Access_Section_a *description, int *error) {
    (void)error;
    *description = (Dwarf_Obj_Access_Section_a){.as_name = shown_name(reader, number),
                                                .as_type = SHT_PROGBITS,
                                                .as_size = shown_size(reader, number)};
    return DW_DLV_OK;
}

static Dwarf_Small byte_order(void *reader) {
    (void)reader;
    return DW_END_little;
}

/* libdwarf refuses sizes and counts that the file is too small to hold. */
static Dwarf_Unsigned file_size(void *reader) {
    Dwarf_Unsigned size = sizeof(Elf64_Ehdr);
    for (SectionNumber number = 0; number < section_count(reader); number++)
        size += sizeof(Elf64_Shdr) + shown_size(reader, number);
    return size;
}

static int start_session(Reader *reader, unsigned group, Dwarf_Error *error) {
    static const Dwarf_Obj_Access_Methods_a methods = {
        .om_get_section_info = describe_section,
        .om_get_byte_order = byte_order,
        .om_get_length_size = word_size,
        .om_get_pointer_size = word_size,
        .om_get_filesize = file_size,
        .om_get_section_count = section_count,
        .om_load_section = load_section,
    };
    reader->interface = (ReaderInterface){.ai_object = reader, .ai_methods = &methods};
    return dwarf_object_init_b(&reader->interface, NULL, NULL, group, &reader->session, error);
}

static void finish_session(Dwarf_Debug session) {
    dwarf_object_finish(session);
}

#else

static int describe_section(void *reader, SectionNumber number,
                            Dwarf_Obj_Access_Section *description, int *error) {
    (void)error;
    *description = (Dwarf_Obj_Access_Section){.name = shown_name(reader, number),
                                              .type = SHT_PROGBITS,
                                              .size = shown_size(reader, number)};
    return DW_DLV_OK;
}

static Dwarf_Endianness byte_order(void *reader) {
    (void)reader;
    return DW_OBJECT_LSB;
}

static int start_session(Reader *reader, unsigned group, Dwarf_Error *error) {
    static const Dwarf_Obj_Access_Methods methods = {
        .get_section_info = describe_section,
        .get_byte_order = byte_order,
        .get_length_size = word_size,
        .get_pointer_size = word_size,
        .get_section_count = section_count,
        .load_section = load_section,
    };
    reader->interface = (ReaderInterface){.object = reader, .methods = &methods};
    return dwarf_object_init_b(&reader->interface, NULL, NULL, group, &reader->session, error);
}

static void finish_session(Dwarf_Debug session) {
    dwarf_object_finish(session, IGNORED_ERROR);
}

#endif

void reader_find_sections(Reader *reader, const ElfFile *file, bool split) {
    *reader = (Reader){.split = split};
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        reader->sections[i] = section_find(file, SECTION_NAMES[i][split]);
}

bool reader_start(Reader *reader) {
    sections_decompress(reader->sections, DEBUG_SECTION_COUNT);
    Dwarf_Error error = NULL;
    unsigned group = reader->split ? DW_GROUPNUMBER_DWO : DW_GROUPNUMBER_BASE;
    if (start_session(reader, group, &error) == DW_DLV_OK)
        return true;
    if (error)
        dwarf_dealloc(NULL, error, DW_DLA_ERROR);
    reader->session = NULL;
    return false;
}

void reader_close(Reader *reader) {
    if (reader->session)
        finish_session(reader->session);
    reader->session = NULL;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        section_free(&reader->sections[i]);
}

bool reader_next_unit(Reader *reader, UnitHeader *header) {
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Half version, address_size, offset_size, extension_size, type;
    Dwarf_Off abbreviations;
    Dwarf_Sig8 signature = {{0}};
    if (dwarf_next_cu_header_d(reader->session, true, &length, &version, &abbreviations,
                               &address_size, &offset_size, &extension_size, &signature,
                               &type_offset, &next, &type, IGNORED_ERROR) != DW_DLV_OK)
        return false;
    *header = (UnitHeader){.version = version, .offset_size = offset_size == 8 ? 8 : 4};
    memcpy(&header->dwo_id, &signature, sizeof header->dwo_id);
    if (dwarf_siblingof_b(reader->session, NULL, true, &header->root, IGNORED_ERROR) != DW_DLV_OK)
        header->root = NULL;
    return true;
}

Dwarf_Die reader_die_at(const Reader *reader, uint64_t offset) {
    Dwarf_Die die;
    int result = dwarf_offdie_b(reader->session, offset, true, &die, IGNORED_ERROR);
    return result == DW_DLV_OK ? die : NULL;
}
