/* SPDX-License-Identifier: GPL-2.0-only */
/* Running the programs of DWARF's call frame information. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include "object/eh_frame.h"
#include "unwind/draft.h"

/* Adds rules for all of @span, where @frame's code starts. From a fault on, they are UNWIND_NONE. */
void unwind_cfi_run(struct unwind_draft *draft, const struct object_frames *frames,
		    const struct object_frame *frame, struct unwind_span span);

/* Whether entries under @common start as a function does, with only its return address. */
bool unwind_cfi_is_usual(const struct object_frame_common *common);

#endif
