#include "symbolize/row_files.h"

#include <dwarf.h>

RowFiles row_files_start(Bytes table) {
    size_t offset_size = 4;
    uint64_t length = bytes_take_number(&table, offset_size);
    if (length == UINT32_MAX) {
        offset_size = 8;
        length = bytes_take_number(&table, offset_size);
    }
    table = bytes_slice(table, 0, length);
    bytes_take(&table, 4); /* the version, and the sizes of addresses and segments */
    Bytes header = bytes_take(&table, bytes_take_number(&table, offset_size));
    bytes_take(&header, 5); /* how opcodes advance the address and the line */
    uint64_t first_special = bytes_take_number(&header, 1);
    return (RowFiles){
        .opcodes = table, .operand_counts = bytes_take(&header, first_special - 1), .file = 1};
}

static void skip_operands(RowFiles *files, uint64_t opcode) {
    if (opcode == DW_LNS_fixed_advance_pc)
        bytes_take(&files->opcodes, 2);
    else
        for (unsigned left = files->operand_counts.data[opcode - 1]; left > 0; left--)
            bytes_take_uleb128(&files->opcodes);
}

static bool take_extended_opcode_that_ends_sequence(RowFiles *files) {
    Bytes operation = bytes_take(&files->opcodes, bytes_take_uleb128(&files->opcodes));
    return bytes_take_number(&operation, 1) == DW_LNE_end_sequence;
}

uint64_t row_files_next(RowFiles *files) {
    while (files->opcodes.size) {
        uint64_t file = files->file;
        uint64_t opcode = bytes_take_number(&files->opcodes, 1);
        if (opcode == DW_LNS_copy || opcode > files->operand_counts.size)
            return file;
        if (opcode == DW_LNS_set_file) {
            files->file = bytes_take_uleb128(&files->opcodes);
        } else if (opcode != 0) {
            skip_operands(files, opcode);
        } else if (take_extended_opcode_that_ends_sequence(files)) {
            files->file = 1;
            return file;
        }
    }
    return UINT64_MAX;
}
