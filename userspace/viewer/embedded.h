/* SPDX-License-Identifier: GPL-2.0-only */
/* The HTML pages that the build makes from the folder web, linked into the program as strings. */
#ifndef VIEWER_EMBEDDED_H
#define VIEWER_EMBEDDED_H

/* The viewer, to be followed by its data. */
extern const char viewer_embedded_viewer[];

/* The viewer that asks -serve for its data. */
extern const char viewer_embedded_served[];

/* The first page of -serve, which lists the results. Nothing needs to follow it. */
extern const char viewer_embedded_index[];

#endif
