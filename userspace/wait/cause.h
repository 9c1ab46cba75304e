/* SPDX-License-Identifier: GPL-2.0-only */
/* Classifies why a thread left its CPU, from its state and the system call that it was in. */
#ifndef WAIT_CAUSE_H
#define WAIT_CAUSE_H

#include "result/format.h"
#include "uapi/sampdrv_switch.h"

/* @out is a SWITCH_OUT. Sets *@object, if the wait has one. */
enum result_wait_cause wait_cause_of(const struct sampdrv_sample *out, uint64_t *object);

#endif
