// SPDX-License-Identifier: GPL-2.0-only
// For compilers to work on.
#include <algorithm>
#include <map>
#include <vector>

int count(std::vector<int> all)
{
	std::map<int, int> counts;

	std::sort(all.begin(), all.end());
	for (int each : all)
		counts[each]++;
	return counts.size();
}

#ifndef SMALL
#include <regex>

bool has(const std::string &text, const char *pattern)
{
	return std::regex_search(text, std::regex(pattern));
}
#endif
