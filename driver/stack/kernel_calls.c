// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/kernel_calls.h"

#include <linux/mm.h>
#include <linux/uaccess.h>

#include <asm/text-patching.h>

/* The calls that fill the return stack buffer go to at most this far beyond their own end. */
#define STUFFING_SIZE 16

/* The size of mov %reg,(%rsp). */
#define MOVE_SIZE 4

/* The sizes of a retpoline's trap for speculation: int3, or else pause, lfence and jmp. */
#define SHORT_TRAP 1
#define LONG_TRAP 7

/* Returns false unless those bytes are in the kernel's or a module's image, and can be read. */
static bool read_code(u8 *code, unsigned long address, size_t size)
{
	return address - __START_KERNEL_map < MODULES_END - __START_KERNEL_map &&
	       !copy_from_kernel_nofault(code, (void *)address, size);
}

bool sampdrv_call_ends_at(unsigned long address)
{
	u8 call[CALL_INSN_SIZE];

	return read_code(call, address - sizeof(call), sizeof(call)) &&
	       (call[0] == CALL_INSN_OPCODE || (call[3] == 0xff && (call[4] & 0xf8) == 0xd0));
}

unsigned long sampdrv_call_depth(unsigned long address, unsigned long inner)
{
	u8 call[CALL_INSN_SIZE];
	s32 displacement;

	if (!read_code(call, address - sizeof(call), sizeof(call)) || call[0] != CALL_INSN_OPCODE)
		return ULONG_MAX;
	memcpy(&displacement, call + 1, sizeof(displacement));
	return inner - (address + displacement);
}

bool sampdrv_call_is_stuffing(unsigned long address)
{
	return sampdrv_call_depth(address, address + STUFFING_SIZE) <= STUFFING_SIZE;
}

/* A retpoline calls over a trap, to a mov of its target onto the return address. */
static bool is_retpoline_move(unsigned long address, const u8 code[MOVE_SIZE])
{
	return (code[0] & 0xfb) == 0x48 && code[1] == 0x89 && (code[2] & 0xc7) == 0x04 &&
	       code[3] == 0x24 &&
	       (!sampdrv_call_depth(address - SHORT_TRAP, address) ||
		!sampdrv_call_depth(address - LONG_TRAP, address));
}

static bool is_retpoline_call(unsigned long address, const u8 code[2])
{
	unsigned long move = address + CALL_INSN_SIZE + code[1];
	u8 there[MOVE_SIZE];

	return code[0] == CALL_INSN_OPCODE && (code[1] == SHORT_TRAP || code[1] == LONG_TRAP) &&
	       read_code(there, move, sizeof(there)) && is_retpoline_move(move, there);
}

enum sampdrv_thunk_step sampdrv_thunk_step_at(unsigned long ip)
{
	u8 code[2 * MOVE_SIZE];

	if (!read_code(code, ip - MOVE_SIZE, sizeof(code)))
		return SAMPDRV_NO_THUNK;
	if (is_retpoline_call(ip, code + MOVE_SIZE))
		return SAMPDRV_THUNK_BEGINS;
	if (is_retpoline_move(ip - MOVE_SIZE, code) || is_retpoline_move(ip, code + MOVE_SIZE))
		return SAMPDRV_THUNK_HAS_TARGET;
	return code[MOVE_SIZE] == RET_INSN_OPCODE ? SAMPDRV_THUNK_RETURNS : SAMPDRV_NO_THUNK;
}

bool sampdrv_call_is_to_retpoline(unsigned long address)
{
	unsigned long target = -sampdrv_call_depth(address, 0);

	return sampdrv_thunk_step_at(target) == SAMPDRV_THUNK_BEGINS;
}
