// SPDX-License-Identifier: GPL-2.0-only
// Fibers that take turns to count words.
#include <boost/context/fiber.hpp>
#include <map>
#include <string>
#include <vector>

using boost::context::fiber;

static fiber count(fiber &&scheduler)
{
	for (unsigned seed = 1;; seed++) {
		std::map<std::string, int> counts;

		for (unsigned i = 0; i < 100; i++) {
			counts[std::to_string(i * seed % 977)]++;
			if (i % 20 == 0)
				scheduler = std::move(scheduler).resume();
		}
	}
}

int main(int, char **argv)
{
	std::vector<fiber> fibers;

	for (int i = 0; i < 64; i++)
		fibers.emplace_back(count);
	for (int turns = std::stoi(argv[1]); turns > 0; turns--)
		for (fiber &each : fibers)
			each = std::move(each).resume();
}
