/* SPDX-License-Identifier: GPL-2.0-only */
/* Every format of -export. Usage errors and the shells' completion take their names from here. */
#ifndef CLI_EXPORT_TABLE_H
#define CLI_EXPORT_TABLE_H

#include "export/export.h"

/* Ends with NULL. */
extern const struct export_format *const export_table[];

#endif
