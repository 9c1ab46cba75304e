// SPDX-License-Identifier: GPL-2.0-only
// The bottom-up view lists every function, and below it its callers. A caller's row has the part of the
// function's figures that came through that caller. In a recursion, a sample counts for the innermost call only.
import { KIND } from './data.js';
import { element } from './dom.js';
import {
	FUNCTION_COLUMNS, figureCells, figureColumns, figuresAt, functionCells, hasSamples, rankOf,
} from './figures.js';
import { change, state } from './state.js';
import { Table } from './table.js';

/**
 * @import { Aspect, Figures } from './figures.js'
 * @import { Scene } from './scene.js'
 * @import { Row } from './table.js'
 * @typedef {{call: number, figures: Figures}} Trail the figures of one call of the function, and the
 *          node of the call tree up to which its callers have been followed
 */

/** @param {Scene} scene @param {number} func @returns {Trail[]} */
function trailsOf({ calls, totals }, func) {
	const tallies = totals.map((each) => each.byCall(calls));
	/** @type {Map<number, Trail>} */
	const trails = new Map();

	for (let call = 0; (call = calls.key.indexOf(func, call + 1)) > 0;) {
		if (!tallies.some(({ total }) => total.count[call]))
			continue;
		trails.set(call, { call, figures: figuresAt(tallies, call) });
		trails.get(calls.repeats[call])?.figures.forEach(({ total }, side) => {
			total.weight -= tallies[side].total.weight[call];
			total.count -= tallies[side].total.count[call];
		});
	}
	return [...trails.values()].filter(({ figures }) => figures.some(({ total }) => total.count));
}

/** @param {Trail[]} trails @returns {Figures} */
function sumTrails(trails) {
	const sum = (/** @type {number} */ side, /** @type {Aspect} */ aspect) => ({
		weight: trails.reduce((all, { figures }) => all + figures[side][aspect].weight, 0),
		count: trails.reduce((all, { figures }) => all + figures[side][aspect].count, 0),
	});

	return trails[0].figures.map((_, side) => ({ self: sum(side, 'self'), total: sum(side, 'total') }));
}

/** @param {Scene} scene @param {Aspect} aspect @param {string} key @param {Trail[]} trails @returns {Row[]} */
function callerRows(scene, aspect, key, trails) {
	const { calls } = scene;
	/** @type {Map<number, Trail[]>} */
	const byCaller = new Map();

	for (const { call, figures } of trails) {
		const caller = calls.parent[call], found = byCaller.get(calls.key[caller]) ?? [];

		found.push({ call: caller, figures });
		if (caller)
			byCaller.set(calls.key[caller], found);
	}
	return [...byCaller].map(([func, above]) => {
		const figures = sumTrails(above);

		return {
			key: `${key} ${func}`,
			rank: rankOf(scene, (side) => figures[side][aspect]),
			total: rankOf(scene, (side) => figures[side].total),
			cells: () => [...figureCells(scene, figures), ...functionCells(scene, func)],
			children: above.some(({ call }) => calls.parent[call]) ?
				() => callerRows(scene, aspect, `${key} ${func}`, above) : undefined,
			activate: () => scene.showSource(func),
		};
	}).sort((a, b) => b.rank - a.rank || b.total - a.total);
}

/**
 * The functions in the selection, the heaviest first.
 * @param {Scene} scene @param {Aspect} aspect
 */
function rankFunctions(scene, aspect) {
	const tallies = scene.totals.map((totals) => ({ ...totals.byFunction(scene.calls) }));
	const { kind } = scene.data.functions;
	const [ranks, totals] = [new Float64Array(kind.length), new Float64Array(kind.length)];
	const found = [];

	for (let func = 1; func < kind.length; func++) {
		if (kind[func] >= KIND.CONTAINER || scene.matches?.[func] === 0 ||
		    !tallies.some(({ total }) => total.count[func]))
			continue;
		ranks[func] = rankOf(scene, (side) => tallies[side][aspect].at(func));
		totals[func] = rankOf(scene, (side) => tallies[side].total.at(func));
		found.push(func);
	}
	return found.sort((a, b) => ranks[b] - ranks[a] || totals[b] - totals[a]);
}

export class BottomUpView {
	table = new Table('Bottom-up');
	root = element('div', { class: 'view' }, this.table.root);

	/** @param {Scene} scene */
	show(scene) {
		const aspect = state.sort === 'total' ? 'total' : 'self';
		const tallies = scene.totals.map((totals) => totals.byFunction(scene.calls));
		const functions = rankFunctions(scene, aspect);
		const columns = figureColumns(scene, aspect, (sort) => change({ sort }));
		/** @param {number} func @returns {Row} */
		const rowOf = (func) => ({
			key: String(func),
			cells: () => [...figureCells(scene, figuresAt(tallies, func), hasSamples(scene, func)),
				...functionCells(scene, func)],
			children: () => callerRows(scene, aspect, String(func), trailsOf(scene, func)),
			activate: () => scene.showSource(func),
		});

		this.table.show({ columns: [...columns, ...FUNCTION_COLUMNS], count: functions.length,
			rowAt: (index) => rowOf(functions[index]) }, (index) => String(functions[index]));
	}
}
