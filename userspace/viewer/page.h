/* SPDX-License-Identifier: GPL-2.0-only */
/* The html export: the viewer and the data of a result, in one file that needs nothing else. */
#ifndef VIEWER_PAGE_H
#define VIEWER_PAGE_H

#include "export/export.h"

/* The page has both samples and waits. With a baseline, it compares the two results. */
extern const struct export_format export_html;

#endif
