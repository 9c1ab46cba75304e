// SPDX-License-Identifier: GPL-2.0-only
// Lays out the boxes of the flame graph. Its root is at the top, and the heaviest call on the left.

/**
 * @import { CallTree } from './trees.js'
 * @typedef {{call: number, depth: number, x: number, width: number}} Box
 */

/** Narrower boxes are left out, so the work is bounded by the screen and not by the profile. */
const MIN_BOX_WIDTH = 1;

/**
 * @param {CallTree} calls @param {Float64Array} weights @param {Box} box
 * @param {number} scale pixels for each unit of weight
 * @param {Box[]} row
 */
function layOutChildren(calls, weights, box, scale, row) {
	const children = calls.children(box.call, (call) => weights[call] * scale >= MIN_BOX_WIDTH);
	let { x } = box;

	for (const call of children.sort((a, b) => weights[b] - weights[a])) {
		row.push({ call, depth: box.depth + 1, x, width: weights[call] * scale });
		x += weights[call] * scale;
	}
}

/**
 * The rows of boxes, each from left to right. `zoom` and the calls above it fill the width.
 * @param {CallTree} calls @param {Float64Array} weights @param {number} zoom @param {number} width
 */
export function layOutFlame(calls, weights, zoom, width) {
	const path = [zoom];

	while (path[path.length - 1])
		path.push(calls.parent[path[path.length - 1]]);
	/** @type {Box[][]} */
	const rows = path.reverse().map((call, depth) => [{ call, depth, x: 0, width }]);

	for (;;) {
		/** @type {Box[]} */
		const row = [];

		for (const box of rows[rows.length - 1])
			layOutChildren(calls, weights, box, width / weights[zoom], row);
		if (!row.length)
			return rows;
		rows.push(row);
	}
}

/**
 * The weight of the samples that have a matching function anywhere in their stacks.
 * @param {CallTree} calls @param {Float64Array} weights @param {Uint32Array} matches
 */
export function matchedWeight({ parent, key }, weights, matches) {
	const within = new Uint8Array(parent.length);
	let sum = 0;

	for (let call = 1; call < parent.length; call++) {
		within[call] = within[parent[call]] | matches[key[call]];
		if (within[call] && !within[parent[call]])
			sum += weights[call];
	}
	return sum;
}
