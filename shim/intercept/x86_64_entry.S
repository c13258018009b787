/* The entry points that must leave registers and the stack as the caller had them. */
#include "shim/intercept/x86_64.h"

.macro BEGIN name, visibility=hidden
    .globl \name
    .ifc \visibility,hidden
    .hidden \name
    .endif
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro ENTER_FRAME
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

.macro LEAVE_FRAME
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
.endm

/* The order of REGISTER_WORDS in shim/api/call.h. */
.macro SAVE_ARGUMENTS
    sub $64, %rsp
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    mov %rcx, 24(%rsp)
    mov %r8, 32(%rsp)
    mov %r9, 40(%rsp)
    movq %xmm0, 48(%rsp)
    movq %xmm1, 56(%rsp)
.endm

.macro LOAD_ARGUMENTS from
    mov (\from), %rdi
    mov 8(\from), %rsi
    mov 16(\from), %rdx
    mov 24(\from), %rcx
    mov 32(\from), %r8
    mov 40(\from), %r9
    movq 48(\from), %xmm0
    movq 56(\from), %xmm1
.endm

    .text

/* UCX patches the first bytes of what it takes for the driver's functions, and can move only the
 * simplest instructions: so three of those come first. */
    .balign THUNK_SIZE
BEGIN thunks
    .set number, 0
    .rept THUNK_COUNT
    mov $number, %eax
    mov $number, %eax
    mov $number, %eax
    lea binding_pool + number * BINDING_SIZE(%rip), %r11
    jmp dispatch_entry
    .balign THUNK_SIZE, 0xcc
    .set number, number + 1
    .endr
END thunks

    .section .text.hot, "ax", @progbits

/* %r11 holds the binding. */
BEGIN dispatch_entry
    ENTER_FRAME
    and $-16, %rsp
    SAVE_ARGUMENTS
    mov %r11, %rdi
    mov %rsp, %rsi
    lea 8(%rbp), %rdx
    call dispatch
    LEAVE_FRAME
    ret
END dispatch_entry

BEGIN forward_call
    ENTER_FRAME
    mov %rdi, %r11
    mov %rsi, %r10
    test $1, %cl
    jz 2f
    push %rax
    jmp 2f
1:  pushq (%rdx,%rcx,8)
2:  dec %rcx
    jns 1b
    LOAD_ARGUMENTS %r10
    call *%r11
    LEAVE_FRAME
    ret
END forward_call

    .text

BEGIN call_on_stack
    ENTER_FRAME
    mov %rdx, %rsp
    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
    LEAVE_FRAME
    ret
END call_on_stack

/* Stands in for `name`. `route` gets the arguments as an array and the return address, and returns
 * the function to jump to; or NULL, after it has put the result in the array's first word. A jump
 * leaves the caller's return address in place, which is how dlsym tells who is asking. */
.macro STAND_IN name, route, visibility=default
BEGIN \name, \visibility
    ENTER_FRAME
    and $-16, %rsp
    SAVE_ARGUMENTS
    mov %rsp, %rdi
    mov 8(%rbp), %rsi
    call \route
    LOAD_ARGUMENTS %rsp
    LEAVE_FRAME
    test %rax, %rax
    jz 1f
    jmp *%rax
1:  mov %rdi, %rax
    ret
END \name
.endm

    .globl dlsym_stand_in
    .hidden dlsym_stand_in
    .set dlsym_stand_in, dlsym

STAND_IN dlsym, route_dlsym
STAND_IN dlsym_before_tool, route_dlsym_before_tool, hidden
STAND_IN __libc_start_main, route_start_main
STAND_IN drivers_dlopen, route_drivers_dlopen, hidden

    .section .note.GNU-stack, "", @progbits
