// SPDX-License-Identifier: GPL-2.0-only
// The columns of figures that the tables share.
import { shareOf } from './change.js';
import { NOT_SAMPLED, nameOf, placeOf } from './data.js';
import { element } from './dom.js';
import { formatCount, formatShare, formatWeight } from './format.js';

/**
 * @import { Basis } from './change.js'
 * @import { Scene } from './scene.js'
 * @import { Column } from './table.js'
 * @import { Cost, Tallies } from './totals.js'
 * @typedef {'self' | 'total'} Aspect
 * @typedef {Record<Aspect, Cost>[]} Figures one for each result
 * @typedef {Pick<Scene, 'basis' | 'series' | 'totals'>} Terms what figures are measured against
 */

/** @param {Tallies[]} tallies one for each result @param {number} index @returns {Figures} */
export function figuresAt(tallies, index) {
	return tallies.map(({ self, total }) => ({ self: self.at(index), total: total.at(index) }));
}

/**
 * A row's sort key: its weight, or in a comparison the size of its change. Any real change ranks above noise.
 * @param {Scene} scene @param {(side: number) => Cost} costOf
 */
export function rankOf({ basis }, costOf) {
	const change = basis?.changeOf([costOf(0), costOf(1)]);

	return change ? Math.abs(change.size) + Number(!change.noise) : costOf(0).weight;
}

/** A percentage over a bar. @param {Cost} part @param {Cost} whole */
export function shareCell(part, whole) {
	const cell = element('span', { class: 'share' }, formatShare(part.weight, whole.weight));

	cell.style.backgroundSize = `${100 * shareOf(part, whole)}% 100%`;
	return cell;
}

/** Before and after, each with its share, and the change. @param {Basis} basis @param {Cost[]} parts */
export function changeCells(basis, parts) {
	const change = basis.changeOf(parts);
	const sides = parts.map((part, side) => {
		const share = shareCell(part, basis.totals[side]);

		return basis.kind === 'share' ? share :
			element('span', { class: 'valued' }, `${basis.format(change.values[side])} `, share);
	});

	return [...sides, element('span', { class: change.noise ? 'faint' : change.difference > 0 ? 'more' : 'less' },
		basis.formatChange(change))];
}

/**
 * @param {Terms} terms @param {Aspect | null} sorted
 * @param {(aspect: Aspect) => void} [sort]
 * @returns {Column[]}
 */
export function figureColumns({ basis, series }, sorted, sort) {
	const columns = (/** @type {Aspect} */ aspect, /** @type {string} */ title) => {
		const main = { sorted: aspect === sorted, sort: sort && (() => sort(aspect)) };
		const [value, change] = basis?.kind === 'share' ? ['figure', 'figure wide'] : ['figure pair', 'figure change'];

		if (basis)
			return [{ title: 'Before', kind: value }, { title: 'After', kind: value },
				{ title: `${title} change`, kind: change, ...main }];
		return [{ title: `${title} %`, kind: 'figure', ...main },
			{ title, kind: series.perSecond ? 'figure' : 'figure wide' }];
	};
	const count = { title: series.waits ? 'Self waits' : 'Self samples', kind: 'figure wide' };

	return [...columns('total', 'Total'), ...columns('self', 'Self'), ...basis ? [] : [count]];
}

/** @param {Scene} scene @param {number} func */
export function hasSamples({ data }, func) {
	return nameOf(data, func) !== NOT_SAMPLED;
}

/** Zeroes are left blank. @param {Terms} terms @param {Figures} figures @param {boolean} [sampled] */
export function figureCells({ basis, series, totals }, figures, sampled = true) {
	const cells = (/** @type {Aspect} */ aspect) => {
		const parts = figures.map((each) => each[aspect]);
		const all = basis ? changeCells(basis, parts) :
			[shareCell(parts[0], totals[0]), formatWeight(series, parts[0].weight)];

		return parts.some(({ count, weight }) => count || weight) ? all : all.map(() => '');
	};
	const { count } = figures[0].self;

	return [...cells('total'), ...cells('self'), ...basis ? [] : [count && sampled ? formatCount(count) : '']];
}

/** @type {Column[]} */
export const FUNCTION_COLUMNS = [{ title: 'Function', kind: 'name' }, { title: 'Module', kind: 'place' }];

/** @param {Scene} scene @param {number} func @param {boolean} [inlined] */
export function functionCells({ data }, func, inlined = false) {
	const name = nameOf(data, func);

	return [element('span', { title: name }, name, inlined && element('em', {}, ' (inlined)')),
		placeOf(data, func)];
}
