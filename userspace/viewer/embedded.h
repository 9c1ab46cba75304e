/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages that the build makes from the folder web. */
#ifndef VIEWER_EMBEDDED_H
#define VIEWER_EMBEDDED_H

/* The viewer, to be followed by its data. */
extern const char viewer_embedded_viewer[];

/* The viewer that asks -serve for its data. */
extern const char viewer_embedded_served[];

/* The list of results that -serve begins with. It is whole. */
extern const char viewer_embedded_index[];

#endif
