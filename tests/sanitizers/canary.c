// SPDX-License-Identifier: GPL-2.0-only
/* Built as runsa is. With an argument it overflows an integer, and without one a buffer. */
#include <limits.h>
#include <stdlib.h>

int main(int count, char **words)
{
	char *volatile bytes = calloc(1, 1);
	int value = words[1] ? INT_MAX - 1 + count : bytes[count];

	free(bytes);
	return value;
}
