// SPDX-License-Identifier: GPL-2.0-only
// A scene is the profile with the state applied: the chosen series, range and threads, and their totals. One is made
// for each redraw, and every view draws from it.
import { Basis } from './change.js';
import { KIND, remember } from './data.js';
import { change, parseSpan, state } from './state.js';
import { Totals } from './totals.js';
import { CallTree } from './trees.js';

/** @import { Data, Result, Series, Thread } from './data.js' */

const callTreeOf = remember((/** @type {Data} */ data, /** @type {boolean} */ inlined,
	/** @type {boolean} */ groups) => new CallTree(data, inlined, groups));

const lowerTextsOf = remember((/** @type {Data} */ data) =>
	data.texts.map((text) => text.toLowerCase()));

/** Which functions have the words in their name or their module's, in any letter case. */
const matchesOf = remember((/** @type {Data} */ data, /** @type {string} */ words) => {
	const found = lowerTextsOf(data).map((text) => text.includes(words));
	const { name, module } = data.functions;

	return name.map((text, func) => Number(func > 0 && (found[text] || found[module[func]])));
});

/** @param {Thread} thread */
export function isChosen(thread) {
	return (!state.container || thread.container === state.container) &&
		(!state.pid || String(thread.pid) === state.pid) &&
		(!state.tid || String(thread.tid) === state.tid) &&
		!(thread.idle && state.idle === 'hide');
}

/** @type {{key: string, totals: Totals[]} | undefined} */
let lastSelection;

export class Scene {
	/** @param {Data} data */
	constructor(data) {
		const { results } = data;

		this.data = data;
		this.compares = results.length > 1;
		/** The result whose figures are shown where there is room for only one. */
		this.side = state.side === 'before' ? 0 : results.length - 1;
		this.result = results[this.side];
		this.whole = {
			begin: Math.min(...results.map((result) => result.begin)),
			end: Math.max(...results.map((result) => result.end)),
		};
		this.range = parseSpan(state.range, this.whole);
		/** The series that every result has. */
		this.measures = this.result.series.filter(({ title }) =>
			results.every(({ series }) => series.some((each) => each.title === title)));
		this.series = this.#chooseSeries();
		/** Whether stacks begin with container and process. A comparison omits them, as they seldom match. */
		this.grouped = state.groups ? state.groups === 'show' : !this.compares;
		this.calls = callTreeOf(data, state.inlined !== 'hide', this.grouped);
		this.matches = state.search ? matchesOf(data, state.search.toLowerCase()) : null;
		this.totals = this.#select();
		this.shown = this.totals[this.side];
		this.basis = data.comparison && new Basis(data.comparison, results, this.totals, this.range,
			(state.by || data.comparison.by) === 'share');
	}

	#chooseSeries() {
		const aboutWaits = this.result.summary.analysis === 'locksandwaits';

		return this.measures.find(({ title }) => title === state.measure) ??
			this.measures.find(({ waits }) => waits === aboutWaits) ?? this.measures[0];
	}

	/** @param {Result} result */
	seriesOf(result) {
		return /** @type {Series} */ (result.series.find(({ title }) => title === this.series.title));
	}

	#select() {
		const { range, whole, data } = this;
		const key = JSON.stringify([this.series.title, range, state.container, state.pid, state.tid,
			state.idle]);
		// As with -time-filter, a range that reaches the end includes that moment.
		const span = { begin: range?.begin ?? 0, end: range && range.end < whole.end ? range.end : Infinity };
		const chosen = (/** @type {Result} */ { threads }) =>
			Uint8Array.from(threads, (thread) => Number(isChosen(thread)));

		if (lastSelection?.key !== key)
			lastSelection = { key, totals: data.results.map((result, side) =>
				new Totals(data, this.seriesOf(result), span, chosen(result), lastSelection?.totals[side])) };
		return lastSelection.totals;
	}

	/** The word for one entry of the series. */
	get noun() {
		return this.series.waits ? 'wait' : 'sample';
	}

	/** @param {number} func */
	isCode(func) {
		return this.data.functions.kind[func] < KIND.LABEL;
	}

	/**
	 * The frame of a function with the largest total weight, preferring one that has a source line.
	 * @param {number} func
	 */
	hottestFrame(func) {
		const { frames, stacks } = this.data;
		const total = this.shown.byStack();
		const weights = new Map([[frames.function.indexOf(func), 0]]);

		stacks.frame.forEach((frame, stack) => {
			if (frames.function[frame] === func && frames.file[frame])
				weights.set(frame, (weights.get(frame) ?? 0) + total.weight[stack]);
		});
		return [...weights].reduce((best, each) => each[1] >= best[1] ? each : best)[0];
	}

	/** @param {number} func */
	showSource(func) {
		if (this.isCode(func))
			change({ view: 'source', source: String(this.hottestFrame(func)) });
	}
}
