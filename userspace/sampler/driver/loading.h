/* SPDX-License-Identifier: GPL-2.0-only */
/* What this kernel asks of a module before it loads one. runsa itself never loads any. */
#ifndef SAMPLER_DRIVER_LOADING_H
#define SAMPLER_DRIVER_LOADING_H

#include "base/error.h"

/* Because of Secure Boot, lockdown or module.sig_enforce. */
bool loading_needs_signature(void);
bool loading_is_disabled(void);

/* The remedy for a module that is not loaded. */
const char *loading_advice(void);

/* That the module is not loaded, with that remedy and the code ENODEV. */
MUST_CHECK struct error *loading_explain_absence(void);

#endif
