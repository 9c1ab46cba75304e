// SPDX-License-Identifier: GPL-2.0-only
/* Two threads whose time goes into libc: printing, parsing, allocating, sorting and matching. */
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS 2000

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void print_matches(const regex_t *pattern, int seed)
{
	char *words[WORDS], text[64];

	for (int i = 0; i < WORDS; i++) {
		snprintf(text, sizeof(text), "%g %d", pow(i * seed % 977, 1.5), i);
		words[i] = strdup(text);
	}
	qsort(words, WORDS, sizeof(*words), compare);
	for (int i = 0; i < WORDS; i++) {
		if (!regexec(pattern, words[i], 0, NULL, 0))
			printf("%f\n", strtod(words[i], NULL));
		free(words[i]);
	}
}

static void *worker(void *rounds)
{
	regex_t pattern;

	if (regcomp(&pattern, "7+[0-3]", REG_EXTENDED))
		abort();
	for (long seed = strtol(rounds, NULL, 10); seed > 0; seed--)
		print_matches(&pattern, (int)seed);
	regfree(&pattern);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 2 || pthread_create(&thread, NULL, worker, argv[1]))
		return 1;
	worker(argv[1]);
	return pthread_join(thread, NULL) != 0;
}
