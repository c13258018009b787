"""Reads one toolkit's headers with libclang."""

import re
import subprocess
import tempfile
from pathlib import Path

from clang import cindex
from clang.cindex import CursorKind, TypeKind

from api.abi import place_arguments
from api.model import Function, Member, Toolkit, Type

HEADERS = """cuda.h cudaProfiler.h cudaGL.h cudaEGL.h cudaVDPAU.h cuda_runtime_api.h
    cuda_profiler_api.h cuda_gl_interop.h cuda_egl_interop.h cuda_vdpau_interop.h""".split()  # noqa: SIM905

# The interop headers need only a few type names from the graphics stacks.
GRAPHICS_HEADERS = {
    "GL/gl.h": "typedef unsigned GLuint, GLenum;",
    "EGL/egl.h": "typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR; typedef int EGLint;",
    "EGL/eglext.h": "",
    "vdpau/vdpau.h": "typedef unsigned VdpDevice, VdpVideoSurface, VdpOutputSurface;"
    "typedef int VdpGetProcAddress(VdpDevice, unsigned, void **);",
}

# Called by the code that nvcc generates, and declared in headers that only nvcc can compile.
COMPILER_ENTRY_POINTS = """
cudaError_t __cudaGetKernel(void **kernel, const void *func);
cudaError_t __cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                               size_t sharedMem, cudaStream_t stream);
cudaError_t __cudaLaunchKernel_ptsz(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                    size_t sharedMem, cudaStream_t stream);
void __cudaRegisterVar(void **fatCubinHandle, void *hostVar, char *deviceAddress,
                       const char *deviceName, int ext, size_t size, int constant, int global);
"""

LAYERS = {"CUresult": "DRIVER", "cudaError_t": "RUNTIME"}
PASSED_THROUGH = {"cuGetExportTable", "cudaGetExportTable"}
HANDLES = {"CUstream_st": "STREAM", "CUevent_st": "EVENT"}
SIGNED = {TypeKind.CHAR_S, TypeKind.SHORT, TypeKind.INT, TypeKind.LONG, TypeKind.LONGLONG}
FLOATS = {TypeKind.FLOAT, TypeKind.DOUBLE}


def tag(type_: cindex.Type) -> str:
    """The name of a struct or enum; a typedef's name where it has no tag."""
    return str(type_.get_canonical().spelling).split()[-1]


def pointer_type(target: cindex.Type, toolkit: Toolkit) -> Type:
    if target.kind == TypeKind.VOID:
        return Type("ADDRESS", 8)
    if target.kind == TypeKind.CHAR_S and target.is_const_qualified():
        return Type("STRING", 8)
    if target.kind == TypeKind.POINTER and tag(target.get_pointee()) in HANDLES:
        return Type(HANDLES[tag(target.get_pointee())] + "_OUT", 8)
    if target.kind == TypeKind.RECORD and tag(target) in HANDLES:
        return Type(HANDLES[tag(target)], 8)
    if target.kind == TypeKind.RECORD and target.is_const_qualified() and target.get_size() > 0:
        return Type("STRUCT_POINTER", 8, struct_type(target, toolkit).name)
    return Type("POINTER", 8)


def is_shown(field: cindex.Cursor) -> bool:
    """Arrays, unions, bit fields and padding say nothing readable."""
    type_ = field.type.get_canonical()
    declaration = type_.get_declaration()
    return not (
        type_.kind == TypeKind.CONSTANTARRAY
        or declaration.kind == CursorKind.UNION_DECL
        or "(" in tag(type_)
        or ":" in type_.spelling
        or field.is_bitfield()
        or re.match(r"_*(reserved|pad)", field.spelling)
    )


def struct_type(record: cindex.Type, toolkit: Toolkit) -> Type:
    name = tag(record)
    if name not in toolkit.structs:
        toolkit.structs[name] = []
        if record.get_declaration().kind == CursorKind.STRUCT_DECL:
            toolkit.structs[name] = [
                Member(f.spelling, read_type(f.type, toolkit), f.get_field_offsetof() // 8)
                for f in record.get_fields()
                if is_shown(f)
            ]
    return Type("STRUCT", record.get_size(), name)


def enum_type(enum: cindex.Type, toolkit: Toolkit) -> Type:
    values = toolkit.enums.setdefault(tag(enum), {})
    if not values:
        for constant in enum.get_declaration().get_children():
            if constant.kind == CursorKind.ENUM_CONSTANT_DECL:
                values.setdefault(constant.enum_value & 0xFFFFFFFF, constant.spelling)
    return Type("ENUM", enum.get_size(), tag(enum))


def read_type(declared: cindex.Type, toolkit: Toolkit) -> Type:
    type_ = declared.get_canonical()
    if declared.spelling.removeprefix("const ") == "CUdeviceptr":
        return Type("ADDRESS", 8)
    if type_.kind == TypeKind.POINTER:
        return pointer_type(type_.get_pointee(), toolkit)
    if type_.kind in (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY):
        return Type("POINTER", 8)
    if type_.kind == TypeKind.RECORD:
        return struct_type(type_, toolkit)
    if type_.kind == TypeKind.ENUM:
        return enum_type(type_, toolkit)
    if type_.kind in FLOATS:
        return Type("FLOAT", type_.get_size())
    return Type("SIGNED" if type_.kind in SIGNED else "UNSIGNED", type_.get_size())


def check_passed_plainly(parameter: cindex.Cursor) -> None:
    """abi.py takes a struct passed by value to be integers, at most word-aligned."""
    type_ = parameter.type.get_canonical()
    if type_.kind != TypeKind.RECORD:
        return
    has_float = any(f.type.get_canonical().kind in FLOATS for f in type_.get_fields())
    if type_.get_align() > 8 or (has_float and type_.get_size() <= 16):
        raise ValueError(f"cannot place parameter {parameter.spelling} of type {type_.spelling}")


def read_function(cursor: cindex.Cursor, toolkit: Toolkit) -> None:
    name = cursor.spelling
    layer = "RUNTIME" if name.startswith("__cuda") else LAYERS.get(cursor.result_type.spelling)
    if layer is None or name in PASSED_THROUGH or cursor.is_definition():
        return
    if cursor.result_type.spelling in LAYERS:
        read_type(cursor.result_type, toolkit)
    parameters = []
    for position, parameter in enumerate(cursor.get_arguments(), 1):
        check_passed_plainly(parameter)
        type_ = read_type(parameter.type, toolkit)
        parameters.append((parameter.spelling or f"arg{position}", type_))
    toolkit.functions.setdefault(name, Function(layer, *place_arguments(parameters)))


def parse(include: Path, source: str, flags: list[str]) -> cindex.TranslationUnit:
    builtin = subprocess.check_output(["cc", "-print-file-name=include"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        for name, text in GRAPHICS_HEADERS.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(f"#pragma once\n{text}\n")
        arguments = [f"-I{include}", f"-I{folder}", f"-isystem{builtin}", "-w", *flags]
        unit = cindex.Index.create().parse("api.c", arguments, [("api.c", source)])
    for diagnostic in unit.diagnostics:
        if diagnostic.severity >= cindex.Diagnostic.Error:
            raise ValueError(str(diagnostic))
    return unit


def read_toolkit(include: Path) -> Toolkit:
    version = re.search(r"#define CUDA_VERSION +(\d+)", (include / "cuda.h").read_text())
    if not version:
        raise ValueError(f"{include}/cuda.h does not define CUDA_VERSION")
    toolkit = Toolkit(int(version[1]))
    present = [*GRAPHICS_HEADERS, *(name for name in HEADERS if (include / name).exists())]
    source = "".join(f"#include <{name}>\n" for name in present) + COMPILER_ENTRY_POINTS
    # Each setting declares other versions of the functions: current, per-thread and superseded.
    for flags in [], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"], ["-D__CUDA_API_VERSION_INTERNAL"]:
        for cursor in parse(include, source, flags).cursor.get_children():
            if cursor.kind == CursorKind.FUNCTION_DECL:
                read_function(cursor, toolkit)
    return toolkit
