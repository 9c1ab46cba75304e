/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Call stacks, under SAMPDRV_CONFIG_STACKS.
 *
 * The driver walks a user stack by the table loaded for each file, and by frame pointers in code
 * that is no file's. Where it has no table, a rule is beyond it or a frame pointer is in doubt, it
 * copies the stack from that frame on and the reader finishes the walk. Tables and copies show a
 * task's memory, so both need SAMPDRV_FEATURE_FILES. Without that, the whole walk goes by frame
 * pointers.
 *
 * A frame is an address inside the instruction that was running or calling: one below a return
 * address, but for the start of a signal trampoline.
 */
#ifndef _UAPI_SAMPDRV_STACK_H
#define _UAPI_SAMPDRV_STACK_H

#include <linux/types.h>

#define SAMPDRV_MAX_USER_DEPTH 512
#define SAMPDRV_MAX_KERNEL_DEPTH 128
#define SAMPDRV_MAX_STACK_COPY (256U << 10)
#define SAMPDRV_MAX_CHAIN_DEPTH 256
#define SAMPDRV_MAX_TYPED_FRAMES 256
#define SAMPDRV_MAX_TABLE_ROWS (16U << 20)
#define SAMPDRV_MAX_TABLE_MEMORY (1024U << 20)

/*
 * Among the kernel's frames, this stands where some may be missing. The user's can still follow,
 * and then the stack's end tells only of those.
 */
#define SAMPDRV_FRAME_GAP (~0ULL)

/* Why a stack has no more frames. */
enum sampdrv_stack_end {
	SAMPDRV_STACK_LEAF_ONLY = 0, /* no callers were asked for, or the event is precise */
	SAMPDRV_STACK_WHOLE = 1, /* also a kernel stack, if its task has no user stack */
	SAMPDRV_STACK_TOO_DEEP = 2,
	SAMPDRV_STACK_NO_RULE = 3, /* the code has neither unwind data nor a frame pointer */
	SAMPDRV_STACK_UNREADABLE = 4, /* the stack's memory was absent */
	SAMPDRV_STACK_BAD_FRAME = 5, /* a rule led down the stack, or to no code */
	SAMPDRV_STACK_SHORT_COPY = 6, /* the copy ended first, or there was no room for one */
	SAMPDRV_STACK_NO_TABLE = 7, /* the reader could not get a file's table in time */
	SAMPDRV_STACK_IN_KERNEL = 8, /* kernel frames or the user's registers are missing */
	SAMPDRV_STACK_32_BIT = 9,
	SAMPDRV_STACK_OTHER_STACK = 10, /* the reader was led to a stack that its copy lacks */
	SAMPDRV_STACK_COPIED = 255, /* it goes on in a struct sampdrv_stack_copy */
};

/*
 * A frame that is no address, such as an interpreter's. A sample's native frames stay as they are,
 * and these go between them. Only the runtime of that kind can tell what the numbers stand for.
 */
struct sampdrv_frame {
	__u64 identity; /* of the function */
	__u32 position; /* in the function */
	__u16 kind; /* which runtime's it is; the reader gives out these numbers */
	__u16 native_depth; /* how many of the user's native frames are nearer to the leaf */
};

/* DWARF's numbers. */
enum sampdrv_register {
	SAMPDRV_REGISTER_BX = 3,
	SAMPDRV_REGISTER_BP = 6,
	SAMPDRV_REGISTER_SP = 7,
	SAMPDRV_REGISTER_R12 = 12,
	SAMPDRV_REGISTER_R14 = 14,
	SAMPDRV_REGISTER_IP = 16,
	SAMPDRV_REGISTER_COUNT = 17,
};

/*
 * The state in a sample's last frame. The bytes follow; pages that were absent read as zero.
 *
 * With SAMPDRV_FEATURE_OTHER_STACKS, if frame pointers lead from its rbp out of those bytes,
 * SAMPDRV_SECTION_CHAIN has the return address of each link, from the first, as a __u64.
 */
struct sampdrv_stack_copy {
	__u64 registers[SAMPDRV_REGISTER_COUNT];
	__u64 start; /* the address of the bytes, up to 128 below the stack pointer */
	__u32 size; /* a multiple of 8 */
	__u32 known; /* a bit for each register that is known; the others read as 0 */
};

/*
 * How to find a frame's caller. The CFA is the caller's stack pointer, and the return address is
 * the word below it.
 */
enum sampdrv_rule_kind {
	SAMPDRV_RULE_NONE = 0, /* by rbp if no address of code lies between rsp and it */
	SAMPDRV_RULE_SP = 1, /* the CFA is `words` above rsp */
	SAMPDRV_RULE_BP = 2, /* the CFA is `words` above rbp */
	SAMPDRV_RULE_FRAME_POINTER = 3, /* likewise, but in a call by rbp without that test */
	SAMPDRV_RULE_OTHER_STACK = 4, /* by rbp, which may lead into another stack */
	SAMPDRV_RULE_SIGNAL = 5, /* rsp points to a ucontext */
	SAMPDRV_RULE_OUTERMOST = 6,
	SAMPDRV_RULE_BEYOND = 7, /* copy the stack from this frame */
	SAMPDRV_RULE_NEEDS_REGISTERS = 8, /* copy it from the leaf, where all of them are known */
	/*
	 * With SAMPDRV_FEATURE_OTHER_STACKS: the caller is a coroutine that has been switched out.
	 * Two loads lead to it from the leaf's r14, at the numbers of words in the high and the low
	 * byte of `words`. Its rsp and rip are `saved_bp` words into it. NULL ends the stack.
	 * With SAMPDRV_CONTEXT_IN_CALL added to `saved_bp`, that rsp points to its return address.
	 * With SAMPDRV_CONTEXT_HAS_FRAME too, it points to the caller's rbp, which lies below that.
	 */
	SAMPDRV_RULE_SAVED_CONTEXT = 9,
	/*
	 * With SAMPDRV_FEATURE_OTHER_STACKS: the frame lies on a coroutine's stack, which may have
	 * been moved. At `words` above rsp are the frame's distance below that stack's top, and
	 * then a pointer to the stack's bottom and top. The frame is the return address, below
	 * which is the caller's rbp if `saved_bp` is 2.
	 */
	SAMPDRV_RULE_MOVABLE_STACK = 10,
	/* This plus N, from 1 to 127, is SAMPDRV_RULE_SP with N * 65536 added to `words`. */
	SAMPDRV_RULE_FAR_SP = 128,
};

#define SAMPDRV_CONTEXT_IN_CALL 0x80
#define SAMPDRV_CONTEXT_HAS_FRAME 0x40
#define SAMPDRV_CONTEXT_FLAGS (SAMPDRV_CONTEXT_IN_CALL | SAMPDRV_CONTEXT_HAS_FRAME)

/* `words` and `saved_bp` must be 0, except in the kinds of rule that use them. */
struct sampdrv_rule {
	__u16 words;
	__u8 kind; /* enum sampdrv_rule_kind */
	__u8 saved_bp; /* the caller's rbp is this many words below the CFA; 0 if it is in rbp */
};

/*
 * A row's rule applies from its offset in the file up to that of the next row. Offsets must rise.
 * No rule applies before the first.
 */
struct sampdrv_row {
	__u32 offset;
	struct sampdrv_rule rule;
};

/* The fields of these names in a file's mapping records. All are 0 for the 64-bit vDSO. */
struct sampdrv_file_identity {
	__u64 inode;
	__u64 file_size;
	__u64 modified;
	__u64 changed;
	__u32 device;
	__u32 generation;
};

/*
 * Gives a file its table, wherever it is mapped now or later: a new one, or under @id one that is
 * loaded already. The driver may forget a file that nothing maps, and with the last of its files a
 * table; its id then gives ESTALE. Other errors are EEXIST if the file has a table,
 * EINVAL for invalid rows, and ENOSPC beyond the configuration's table_memory.
 */
struct sampdrv_table {
	__u32 size;
	__u32 row_count; /* 0 with an id */
	__aligned_u64 rows; /* address of the array */
	__u64 id; /* in, or 0; out */
	struct sampdrv_file_identity file;
};

#define SAMPDRV_CODE_FILE 0x1U /* it is `file` from `file_offset` on; or else generated code */

/*
 * Says what is in all or part of a mapping with SAMPDRV_MAPPING_MAYBE_COPY. A program may have
 * copied its text there, to have it on huge pages, and only its bytes can tell. Until it is told,
 * the driver copies stacks from there on. Fails with EEXIST if it knows any of the range, with
 * ESTALE if the address space got such a mapping after @time, and with ESRCH if that is gone.
 */
struct sampdrv_code {
	__u32 size;
	__u32 flags; /* SAMPDRV_CODE_* */
	__u64 time; /* up to which the caller has read the sideband */
	__u64 address_space;
	__u64 start;
	__u64 end;
	__u64 file_offset;
	struct sampdrv_file_identity file;
};

#endif
