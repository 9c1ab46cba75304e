// SPDX-License-Identifier: GPL-2.0-only
#include "remote/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define SCHEME "ssh:"
#define MAX_PART_LENGTH 255
#define SPELLING "write ssh:user@host, ssh:user@host:2222 or ssh:user@[::1]:2222"

static struct error *refuse(const char *text, const char *why)
{
	return error_remedy(error_usage("-target-system cannot be '%s': %s", text, why), SPELLING);
}

static bool is_name(const char *name, const char *punctuation)
{
	for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++) {
		if (!isalnum(*letter) && *letter < 0x80 && !strchr(punctuation, *letter))
			return false;
	}
	return *name && *name != '-' && strlen(name) <= MAX_PART_LENGTH;
}

static bool is_ipv6(const char *host)
{
	AUTO_FREE char *without_zone = xstrndup(host, strcspn(host, "%"));
	struct in6_addr parsed;

	return inet_pton(AF_INET6, without_zone, &parsed) == 1 && is_name(host, ":.%_-");
}

/* Manuals write an optional port as host[:port], and people copy that. */
static struct error *explain_brackets(const char *text, const char *place, const char *bracket)
{
	return error_remedy(
		error_usage("-target-system cannot be '%s': in a manual, brackets only show "
			    "that the port may be left out",
			    text),
		"write -target-system " SCHEME "%.*s%.*s", (int)(bracket - place), place,
		(int)strcspn(bracket + 1, "]"), bracket + 1);
}

static struct error *read_port(struct address *address, const char *text, const char *port)
{
	uint64_t number;

	if (!text_to_number(port, &number) || !number || number > UINT16_MAX)
		return refuse(text, "the port is not a number from 1 to 65535");
	address->port = xasprintf("%u", (unsigned int)number);
	return NULL;
}

static struct error *read_host(struct address *address, const char *text, const char *host)
{
	const char *end = *host == '[' ? strchr(host, ']') : host + strcspn(host, ":");

	if (is_ipv6(host))
		return refuse(text, "an IPv6 address goes in brackets");
	if (!end)
		return refuse(text, "a bracket is not closed");
	if (*host == '[') {
		address->host = xstrndup(host + 1, end - host - 1);
		if (!is_ipv6(address->host) || (*++end && *end != ':'))
			return refuse(text, "brackets are only for an IPv6 address");
	} else {
		address->host = xstrndup(host, end - host);
		if (!is_name(address->host, "._-+/"))
			return refuse(text, "that is no host name");
	}
	return *end ? read_port(address, text, end + 1) : NULL;
}

static struct error *read_place(struct address *address, const char *text, const char *place)
{
	const char *at = strrchr(place, '@'), *host = at ? at + 1 : place;
	const char *bracket = *host ? strstr(host + 1, "[:") : NULL;

	if (bracket)
		return explain_brackets(text, place, bracket);
	if (at) {
		address->user = xstrndup(place, at - place);
		if (!is_name(address->user, "._-+@"))
			return refuse(text, "that is no user name");
	}
	return read_host(address, text, host);
}

struct error *address_init(struct address *address, const char *text)
{
	AUTO_FREE char *trimmed = text_trimmed(text, SIZE_MAX);
	char *place;

	*address = (struct address){};
	if (strncasecmp(trimmed, SCHEME, strlen(SCHEME)) != 0)
		return refuse(text, "remote hosts are reached by ssh, and start with " SCHEME);
	place = trimmed + strlen(SCHEME);
	if (text_starts_with(place, "//") && place[2] && place[strlen(place) - 1] == '/')
		place[strlen(place) - 1] = 0;
	return read_place(address, text, text_starts_with(place, "//") ? place + 2 : place);
}

void address_deinit(struct address *address)
{
	free(steal(address->user));
	free(steal(address->host));
	free(steal(address->port));
}

char *address_ssh_command(const struct address *address)
{
	return xasprintf("ssh%s%s %s%s%s", address->port ? " -p " : "", address->port ?: "",
			 address->user ?: "", address->user ? "@" : "", address->host);
}
