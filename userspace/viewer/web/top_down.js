// SPDX-License-Identifier: GPL-2.0-only
// The top-down view shows the call tree from its roots. A search keeps only the branches with a match. Rows are
// sorted by size even in a comparison, since a large change may lie below a root whose share is unchanged.
import { shareOf } from './change.js';
import { element } from './dom.js';
import { FUNCTION_COLUMNS, figureCells, figureColumns, figuresAt, functionCells, hasSamples } from './figures.js';
import { Table } from './table.js';

/**
 * @import { Scene } from './scene.js'
 * @import { Row } from './table.js'
 */

/**
 * For each call, whether it is above, at or below a matching one.
 * @param {Scene} scene @param {Uint32Array} matches @param {(call: number) => boolean} isUsed
 */
function findBranches({ calls: { parent, key } }, matches, isUsed) {
	const wanted = new Uint8Array(parent.length);

	for (let call = 1; call < parent.length; call++)
		wanted[call] = wanted[parent[call]] | (matches[key[call]] && Number(isUsed(call)));
	for (let call = parent.length - 1; call > 0; call--)
		wanted[parent[call]] |= wanted[call];
	return wanted;
}

/** @param {Scene} scene */
function callRows(scene) {
	const { calls, matches } = scene;
	const tallies = scene.totals.map((totals) => totals.byCall(calls));
	const isUsed = (/** @type {number} */ call) => tallies.some(({ total }) => total.count[call]);
	const branches = matches && findBranches(scene, matches, isUsed);
	const rank = (/** @type {number} */ call) =>
		Math.max(...tallies.map(({ total }, side) => shareOf(total.at(call), scene.totals[side])));
	/** @param {number} parent @returns {Row[]} */
	const below = (parent) => calls
		.children(parent, (call) => isUsed(call) && branches?.[call] !== 0)
		.sort((a, b) => rank(b) - rank(a))
		.map((call) => ({
			key: String(calls.stack[call]),
			cells: () => [...figureCells(scene, figuresAt(tallies, call), hasSamples(scene, calls.key[call])),
				...functionCells(scene, calls.key[call], calls.inlined[call] > 0)],
			children: tallies.some(({ self, total }) => total.count[call] > self.count[call]) ?
				() => below(call) : undefined,
			activate: () => scene.showSource(calls.key[call]),
			marked: Boolean(matches?.[calls.key[call]]),
		}));

	return below(0);
}

export class TopDownView {
	table = new Table('Top-down');
	root = element('div', { class: 'view' }, this.table.root);
	/** @type {Scene | undefined} */
	scene;

	/** @param {Scene} scene */
	show(scene) {
		const rows = callRows(scene);
		const isNew = scene.calls !== this.scene?.calls || scene.matches !== this.scene.matches;

		this.scene = scene;
		if (isNew)
			this.table.opened.clear();
		this.table.show({ columns: [...figureColumns(scene, scene.compares ? null : 'total'), ...FUNCTION_COLUMNS],
			count: rows.length, rowAt: (index) => rows[index] }, (index) => rows[index].key);
		if (isNew) {
			this.table.moveTo(0);
			this.table.followHeaviest();
		}
	}
}
