// SPDX-License-Identifier: GPL-2.0-only
// Sorts, encodes, searches, hashes and compresses, between turns of the event loop.
const { createHash } = require('crypto');
const { promisify } = require('util');
const gzip = promisify(require('zlib').gzip);

function round(seed) {
	const counts = new Map();
	for (let i = 0; i < 20000; i++) {
		const word = `w${(i * seed) % 1977}`;
		counts.set(word, (counts.get(word) || 0) + 1);
	}
	const sorted = [...counts].sort((a, b) => (a[0] < b[0] ? -1 : 1));
	return JSON.stringify(JSON.parse(JSON.stringify(sorted))).replace(/7+/g, (found) => found + found);
}

async function main() {
	for (let seed = 1; seed <= Number(process.argv[2]); seed++)
		console.log(createHash('sha256').update(await gzip(round(seed))).digest('hex'));
}

main();
