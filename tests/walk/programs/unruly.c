// SPDX-License-Identifier: GPL-2.0-only
/*
 * Passes once through each way of treating the stack that no compiler's unwind data describes:
 * assembly, generated code and fibers. It is meant to be single-stepped.
 */
#include <gmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define APART __attribute__((noinline))
#define FIBER_SIZE (64 << 10)

/* Each calls its first argument. Those between the two labels also run as generated code. */
__asm__(".text\n"
	".macro function name\n .p2align 4\n .globl \\name\n \\name:\n .endm\n"

	/* As x264's and libjpeg-turbo's macros align the stack, and as OpenBLAS's kernels do. */
	"function copy_in_memory\n"
	"  push %rbx; mov %rsp, %rax; and $-64, %rsp; sub $128, %rsp; mov %rax, 96(%rsp)\n"
	"  call *%rdi; mov 96(%rsp), %rsp; pop %rbx; ret\n"
	"function copy_under_rbp\n"
	"  push %rbp; mov %rsp, %rax; sub $4, %rsp; and $-32, %rsp; mov %rax, (%rsp)\n"
	"  mov %rsp, %rbp; lea -64(%rbp), %rsp; call *%rdi; mov %rbp, %rsp; pop %rsp; pop %rbp; ret\n"
	"function empty_cfi\n .cfi_startproc\n"
	"  sub $56, %rsp; mov %rbp, 8(%rsp); mov $1, %ebp; call *%rdi\n"
	"  mov 8(%rsp), %rbp; add $56, %rsp; ret\n .cfi_endproc\n"

	/* As OpenSSL's AES-GCM keeps its frame. */
	"function cfa_in_rax\n .cfi_startproc\n"
	"  mov %rsp, %rax\n .cfi_def_cfa_register %rax\n and $-128, %rsp; call keeps_rax\n"
	"  mov %rax, %rsp\n .cfi_def_cfa_register %rsp\n ret\n .cfi_endproc\n"
	"function keeps_rax\n .cfi_startproc\n nop; nop; ret\n .cfi_endproc\n"

	/* As x264's helpers call each other, from where no symbol or call tells of a function. */
	"function calls_from_no_frame\n"
	"  lea 1f(%rip), %rax; jmp *%rax; .p2align 4\n 1: cld; call keeps_rax; cld; call keeps_rax; ret\n"

	"function start_on\n"
	"  mov %rsi, %rsp; push $0; jmp *%rdi\n"

	"function movable_start\n"
	"function frameless_leaf\n"
	"  mov $3, %ecx\n 1: dec %ecx; jnz 1b; ret\n"
	"function only_pushes\n"
	"  push %rbx; push %r12; sub $40, %rsp; call *%rdi; add $40, %rsp; pop %r12; pop %rbx; ret\n"
	"function over_stale_frames\n"
	"  push %rbp; mov %rsp, %rbp; sub $96, %rsp; nop; call *%rdi; leave; ret\n"
	"function old_trampoline\n"
	"  sub $8, %rsp; call *%rdi; add $8, %rsp; ret\n"
	"function new_trampoline\n"
	"  push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret\n"
	"function switches\n"
	"  push %rbp; push %rbx; push %rax; lea 1f(%rip), %rbp; jmp *%rbp\n"
	"1: call *%rdi; pop %rax; pop %rbx; pop %rbp; ret\n"
	"function movable_end\n ret\n");

typedef void routine(void (*callee)(void));
routine calls_from_no_frame, copy_in_memory, copy_under_rbp, empty_cfi, cfa_in_rax, movable_start,
	frameless_leaf, only_pushes, over_stale_frames, old_trampoline, new_trampoline, switches,
	movable_end;
void start_on(void (*function)(void), void *top);

static APART void callee(void)
{
	__asm__ volatile("");
}

static APART void nest(int depth)
{
	if (depth)
		nest(depth - 1);
	__asm__ volatile("");
}

static APART void call(routine *function)
{
	nest(6); /* leaves return addresses where the next frame will be */
	function(callee);
	__asm__ volatile("");
}

static APART void in_generated_code(void)
{
	routine *const movable[] = { frameless_leaf, only_pushes,    over_stale_frames,
				     old_trampoline, new_trampoline, switches };
	size_t size = (char *)movable_end - (char *)movable_start;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, movable_start, size);
	for (size_t i = 0; i < sizeof(movable) / sizeof(*movable); i++) {
		call(movable[i]);
		call((routine *)(code + ((char *)movable[i] - (char *)movable_start)));
	}
}

static APART void in_gmp(void)
{
	mpz_t a, b;

	mpz_init(a);
	mpz_init_set_ui(b, 7);
	mpz_ui_pow_ui(a, 3, 400);
	mpz_mul_2exp(b, b, 300);
	mpz_mul(a, a, b);
	mpz_mod(a, a, b);
}

static APART void last_fiber(void)
{
	nest(3);
	exit(0);
}

static APART void first_fiber(void)
{
	static char stack[FIBER_SIZE] __attribute__((aligned(16)));

	nest(3);
	start_on(last_fiber, stack + sizeof(stack) - 1024);
}

int main(void)
{
	static char stack[FIBER_SIZE];
	ucontext_t fiber;

	signal(SIGURG, SIG_IGN);
	__asm__ volatile("int3");
	call(copy_in_memory);
	call(copy_under_rbp);
	call(empty_cfi);
	call(calls_from_no_frame);
	call(cfa_in_rax);
	in_generated_code();
	in_gmp();
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&fiber, first_fiber, 0);
	return setcontext(&fiber);
}
