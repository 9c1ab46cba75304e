/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes text from users and containers into XML, such that it cannot become markup. */
#ifndef OUTPUT_XML_H
#define OUTPUT_XML_H

#include <stdio.h>

/* Writes @text, made printable, as the content of an element or of a quoted attribute. */
void xml_write_text(FILE *out, const char *text);

#endif
