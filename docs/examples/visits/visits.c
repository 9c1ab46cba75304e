// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tutorial's slow service. It answers any HTTP request on 127.0.0.1:8080 with a summary of a web
 * server's access log. It makes that log up when it starts, so that it needs no files.
 */
#include <arpa/inet.h>
#include <err.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_LINES 10000

struct visit {
	char address[16];
	int status;
	int bytes;
};

static char access_log[LOG_LINES][96];
static struct visit visits[LOG_LINES];

static void make_up_log(void)
{
	for (int i = 0; i < LOG_LINES; i++) {
		long visitor = random() % 3000;

		snprintf(access_log[i], sizeof(access_log[i]),
			 "10.0.%ld.%ld \"GET /item/%ld HTTP/1.1\" %d %ld", visitor / 250,
			 visitor % 250, random() % 500, random() % 50 ? 200 : 404,
			 random() % 40000);
	}
}

static void parse_log(void)
{
	for (int i = 0; i < LOG_LINES; i++)
		sscanf(access_log[i], "%15s \"%*[^\"]\" %d %d", visits[i].address,
		       &visits[i].status, &visits[i].bytes);
}

static int count_errors(void)
{
	int count = 0;

	for (int i = 0; i < LOG_LINES; i++)
		count += visits[i].status >= 400;
	return count;
}

static int count_visitors(void)
{
	static const char *seen[LOG_LINES];
	int count = 0;

	for (int i = 0; i < LOG_LINES; i++) {
		int known = 0;

		while (known < count && strcmp(seen[known], visits[i].address) != 0)
			known++;
		if (known == count)
			seen[count++] = visits[i].address;
	}
	return count;
}

static int compare_sizes(const void *a, const void *b)
{
	return ((const struct visit *)a)->bytes - ((const struct visit *)b)->bytes;
}

static int median_size(void)
{
	qsort(visits, LOG_LINES, sizeof(visits[0]), compare_sizes);
	return visits[LOG_LINES / 2].bytes;
}

static void send_report(int client)
{
	int visitors, errors, median;

	parse_log();
	visitors = count_visitors();
	errors = count_errors();
	median = median_size();
	dprintf(client,
		"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n"
		"{\"visitors\": %d, \"errors\": %d, \"median_bytes\": %d}\n",
		visitors, errors, median);
}

static void serve(int listener)
{
	char request[4096];
	int client = accept(listener, NULL, NULL);

	if (client < 0)
		return;
	if (read(client, request, sizeof(request)) > 0)
		send_report(client);
	close(client);
}

int main(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(8080),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 64))
		err(EXIT_FAILURE, "cannot listen on port 8080");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, _exit); /* a container's first process would ignore it */
	make_up_log();
	for (;;)
		serve(listener);
}
