// SPDX-License-Identifier: GPL-2.0-only
// The first view: what stands out in the selection, and then the facts of the whole collection.
import { KIND, nameOf, placeOf } from './data.js';
import { button, element, refill } from './dom.js';
import { factCards, listCard } from './facts.js';
import { changeCells, rankOf, shareCell } from './figures.js';
import { SECOND, formatCount, formatSeconds, formatWeight } from './format.js';
import { heaviest, hottestLines, positionOf } from './source.js';
import { change } from './state.js';

/**
 * @import { Thread } from './data.js'
 * @import { Scene } from './scene.js'
 * @import { Cost } from './totals.js'
 * @typedef {{name: string, note: string, choose: () => void}} Subject
 * @typedef {Subject & {costs: Cost[]}} Ranked with a cost for each result, or only the shown one
 */

const SUMMARY_ROWS = 8;

/** @param {Scene} scene @param {string} title @param {Ranked[]} rows */
function rankingCard(scene, title, rows) {
	const figures = (/** @type {Cost[]} */ costs) => scene.basis ? changeCells(scene.basis, costs) :
		[shareCell(costs[0], scene.shown), formatWeight(scene.series, costs[0].weight)];

	return listCard(title, rows.slice(0, SUMMARY_ROWS).map(({ name, note, choose, costs }) => [
		element('span', {}, button(name, choose,
			{ 'class': 'link', 'title': name, 'data-key': `${title} ${name} ${note}` }),
		element('span', { class: 'faint' }, ` ${note}`)),
		...figures(costs),
	]), scene.basis ? 'ranking changes' : 'ranking');
}

/** @param {Scene} scene @param {(thread: Thread) => Subject} subjectOf */
function rankThreads(scene, subjectOf) {
	/** @type {Map<string, Ranked>} */
	const rows = new Map();

	scene.totals.forEach(({ threads }, side) => {
		for (const [number, thread] of scene.data.results[side].threads.entries()) {
			if (!threads.count[number])
				continue;
			const subject = subjectOf(thread);
			const key = `${subject.name}\n${subject.note}`;
			const row = rows.get(key) ??
				{ ...subject, costs: scene.totals.map(() => ({ weight: 0, count: 0 })) };

			row.costs[side].weight += threads.weight[number];
			row.costs[side].count += threads.count[number];
			rows.set(key, row);
		}
	});
	const rank = (/** @type {Ranked} */ { costs }) => rankOf(scene, (side) => costs[side]);

	return [...rows.values()].sort((a, b) => rank(b) - rank(a));
}

/** @param {Scene} scene */
function containerRows(scene) {
	const images = new Map(scene.result.summary.containers.map(
		(/** @type {any} */ each) => [each.container, [each.pod, each.image].filter(Boolean).join(' ')]));

	return rankThreads(scene, ({ container }) => ({
		name: container,
		note: scene.compares ? '' : images.get(container) ?? '',
		choose: () => change({ container, pid: '', tid: '' }),
	}));
}

/** A comparison goes by name, since pids differ between results. @param {Scene} scene */
function processRows(scene) {
	return rankThreads(scene, ({ container, process, pid, innerPid }) => scene.compares ?
		{ name: process, note: '', choose: () => change({ view: 'flame', groups: 'show', search: process }) } :
		{
			name: process,
			note: `pid ${pid}${innerPid && innerPid !== pid ? `, ${innerPid} inside` : ''}, ${container}`,
			choose: () => change({ container, pid: String(pid), tid: '' }),
		});
}

/** @param {Scene} scene @returns {Ranked[]} */
function functionRows(scene) {
	const { kind } = scene.data.functions;
	const tallies = scene.totals.map((totals) => totals.byFunction(scene.calls).self);
	const ranks = tallies[0].weight.map((_, func) => rankOf(scene, (side) => tallies[side].at(func)));

	return heaviest(ranks, SUMMARY_ROWS, (func) => kind[func] < KIND.CONTAINER).map((func) => ({
		name: nameOf(scene.data, func),
		note: placeOf(scene.data, func),
		costs: tallies.map((tally) => tally.at(func)),
		choose: () => change({ view: 'bottom-up', search: nameOf(scene.data, func) }),
	}));
}

/** @param {Scene} scene @returns {Ranked[]} */
function lineRows(scene) {
	return hottestLines(scene, SUMMARY_ROWS).map(({ frame, cost }) => ({
		name: positionOf(scene, frame),
		note: '',
		costs: [cost],
		choose: () => change({ view: 'source', source: String(frame) }),
	}));
}

/** @param {Scene} scene */
function headlines({ compares, data, noun, range, totals }) {
	return totals.flatMap(({ series, weight, samples }, side) => {
		const { begin, end } = data.results[side];
		const elapsed = Math.min(range?.end ?? end, end) - Math.max(range?.begin ?? begin, begin);
		const suffix = compares ? [' before', ' after'][side] : '';

		return [[series.title, formatWeight(series, weight)], [`${noun}s`, formatCount(samples)],
			['elapsed', formatSeconds(Math.max(elapsed, 0) / SECOND)]].map(([title, figure]) =>
			element('div', {}, element('strong', {}, figure), title + suffix));
	});
}

export class SummaryView {
	selection = element('div');
	facts = element('div');
	root = element('div', { class: 'summary', tabindex: -1 }, this.selection,
		element('h2', {}, 'The whole collection'), this.facts);

	/** @param {Scene} scene */
	show(scene) {
		const suffix = scene.compares ? ': before, after and change' : '';

		refill(this.selection, [element('div', { class: 'headlines' }, ...headlines(scene)),
			element('div', { class: 'cards' },
				rankingCard(scene, `Containers${suffix}`, containerRows(scene)),
				rankingCard(scene, `Processes${suffix}`, processRows(scene)),
				rankingCard(scene, (scene.series.waits ? 'Causes' : 'Functions') + suffix,
					functionRows(scene)),
				!scene.compares && !scene.series.waits &&
					rankingCard(scene, 'Source lines', lineRows(scene)))]);
		refill(this.facts, scene.data.results.map((result) =>
			element('div', { class: 'cards' }, ...factCards(result))));
	}
}
