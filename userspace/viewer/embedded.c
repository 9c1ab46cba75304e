// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/embedded.h"

#define EMBED(symbol, file)              \
	__asm__(".pushsection .rodata\n" \
		".global " #symbol "\n"  \
		"" #symbol ":\n"         \
		".incbin \"" file "\"\n" \
		".byte 0\n"              \
		".popsection")

EMBED(viewer_embedded_viewer, "pages/viewer.html");
EMBED(viewer_embedded_served, "pages/served.html");
EMBED(viewer_embedded_index, "pages/index.html");
