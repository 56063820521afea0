// The two functions that C cannot express.

// dlsym looks at its return address to answer RTLD_NEXT and RTLD_DEFAULT, so for every name that
// we leave alone it must be entered by a jump. dlsym_route decides: see struct dlsym_answer.

  .text
  .globl dlsym
  .type dlsym, %function
dlsym:
  .cfi_startproc
#if defined(__x86_64__)
  endbr64
  mov (%rsp), %rdx
  sub $24, %rsp
  .cfi_adjust_cfa_offset 24
  mov %rdi, (%rsp)
  mov %rsi, 8(%rsp)
  call dlsym_route
  mov (%rsp), %rdi
  mov 8(%rsp), %rsi
  add $24, %rsp
  .cfi_adjust_cfa_offset -24
  test %rdx, %rdx
  jz 1f
  jmp *%rdx
#elif defined(__aarch64__)
  hint 34 // bti c
  stp x29, x30, [sp, -32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
  stp x0, x1, [sp, 16]
  mov x2, x30
  bl dlsym_route
  mov x16, x1
  cbz x16, 2f
  ldp x0, x1, [sp, 16]
2:
  ldp x29, x30, [sp], 32
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  cbz x16, 1f
  br x16
#endif
1:
  ret
  .cfi_endproc
  .size dlsym, . - dlsym

// void call_on_stack(void *argument, void (*function)(void *), void *stack_top)
  .globl call_on_stack
  .hidden call_on_stack
  .type call_on_stack, %function
call_on_stack:
  .cfi_startproc
#if defined(__x86_64__)
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
#elif defined(__aarch64__)
  stp x29, x30, [sp, -16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
#endif
  ret
  .cfi_endproc
  .size call_on_stack, . - call_on_stack

  .section .note.GNU-stack, "", %progbits
