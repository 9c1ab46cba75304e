// SPDX-License-Identifier: GPL-2.0-only
// Adds up the selected samples by thread, call, function and source line.
import { NOT_SAMPLED, remember } from './data.js';
import { lineTreeOf, outermostIn, placesOf } from './trees.js';

/**
 * @import { Data, Series } from './data.js'
 * @import { Span } from './state.js'
 * @import { CallTree, Tree } from './trees.js'
 * @typedef {{weight: number, count: number}} Cost
 * @typedef {{self: Tally, total: Tally}} Tallies
 */

/** An array of costs, indexed by the number of a thread, call, function or place. */
export class Tally {
	/** @param {number} size */
	constructor(size) {
		this.weight = new Float64Array(size);
		this.count = new Uint32Array(size);
	}

	/** @param {number} index @returns {Cost} */
	at(index) {
		return { weight: this.weight[index], count: this.count[index] };
	}
}

/** Adds each node's cost to those above it. @param {Uint32Array} parent @param {Tally} tally */
function addUpwards(parent, tally) {
	const { weight, count } = tally;

	for (let node = parent.length - 1; node > 0; node--) {
		weight[parent[node]] += weight[node];
		count[parent[node]] += count[node];
	}
	return tally;
}

/** @param {Tally} sums @param {Tree} tree @param {Tally} totals of its nodes */
function addByKey(sums, { key, repeats }, totals) {
	const { weight, count } = sums;

	for (let node = 1; node < key.length; node++)
		if (totals.count[node] && !repeats[node]) {
			weight[key[node]] += totals.weight[node];
			count[key[node]] += totals.count[node];
		}
	return sums;
}

/** The selected entries, summed over each run that shares a stack. One stack may have several runs. */
class Leaves extends Tally {
	length = 0;

	/** @param {number} size */
	constructor(size) {
		super(size);
		this.stack = new Uint32Array(size);
	}

	/**
	 * Adds each run to `sums` at the index second[first[stack]]. A table that is left out is skipped.
	 * @param {Tally} sums @param {Uint32Array} [first] @param {Uint32Array} [second]
	 */
	addTo(sums, first, second) {
		const { stack, weight, count, length } = this;

		for (let i = 0; i < length; i++) {
			const between = first ? first[stack[i]] : stack[i], index = second ? second[between] : between;

			sums.weight[index] += weight[i];
			sums.count[index] += count[i];
		}
		return sums;
	}
}

/**
 * Fills in the leaves and the threads' tally from the entries that are selected. Waits are clipped to the range.
 * @param {Totals} totals @param {Span} range @param {Uint8Array} chosen
 */
function selectLeaves({ series, leaves, threads }, { begin, end }, chosen) {
	const { waits, entries: { time, weight, thread, stack } } = series;
	let leaf = -1, last = -1;

	leaves.weight.fill(0, 0, leaves.length);
	leaves.count.fill(0, 0, leaves.length);
	for (let i = 0; i < stack.length; i++) {
		const part = waits ? Math.min(time[i] + weight[i], end) - Math.max(time[i], begin) : weight[i];

		if ((waits ? part <= 0 : time[i] < begin || time[i] >= end) || !chosen[thread[i]])
			continue;
		if (stack[i] !== last)
			leaves.stack[++leaf] = last = stack[i];
		leaves.weight[leaf] += part;
		leaves.count[leaf]++;
		threads.weight[thread[i]] += part;
		threads.count[thread[i]]++;
	}
	leaves.length = leaf + 1;
}

/**
 * Works out each part when it is first used.
 * @param {() => Tally} self @param {() => Tally} total @returns {Tallies}
 */
function lazyTallies(self, total) {
	/** @type {Partial<Tallies>} */
	const known = {};

	return {
		get self() {
			return known.self ??= self();
		},
		get total() {
			return known.total ??= total();
		},
	};
}

/** The totals of one result in a selection. Each breakdown is computed when it is first needed. */
export class Totals {
	/**
	 * @param {Data} data @param {Series} series
	 * @param {Span} range without its end
	 * @param {Uint8Array} chosen by thread
	 * @param {Totals} [previous] hands over its arrays, since faulting in new ones costs more than the sums
	 */
	constructor(data, series, range, chosen, previous) {
		this.data = data;
		this.series = series;
		/** @type {Map<string, Tally>} */
		this.memory = previous?.memory ?? new Map();
		/** @type {Leaves} */
		this.leaves = previous?.series === series ? previous.leaves : new Leaves(series.entries.stack.length);
		this.threads = new Tally(chosen.length);
		selectLeaves(this, range, chosen);
		this.weight = this.threads.weight.reduce((sum, each) => sum + each, 0);
		this.count = this.threads.count.reduce((sum, each) => sum + each, 0);
	}

	/** The count of real samples, or of waits. */
	get samples() {
		const { data: { texts, functions, frames, stacks }, leaves } = this;
		const name = texts.indexOf(NOT_SAMPLED);
		let count = this.count;

		for (let i = 0; name >= 0 && i < leaves.length; i++) {
			if (functions.name[frames.function[stacks.frame[leaves.stack[i]]]] === name)
				count -= leaves.count[i];
		}
		return count;
	}

	/** @param {string} purpose @param {number} size */
	#blank(purpose, size) {
		const tally = this.memory.get(purpose);

		if (tally?.weight.length !== size)
			return /** @type {Tally} */ (this.memory.set(purpose, new Tally(size)).get(purpose));
		tally.weight.fill(0);
		tally.count.fill(0);
		return tally;
	}

	byCall = remember((/** @type {CallTree} */ calls) => {
		const add = (/** @type {string} */ purpose) =>
			this.leaves.addTo(this.#blank(purpose, calls.parent.length), calls.ofStack);

		return lazyTallies(() => add('calls'), () => addUpwards(calls.parent, add('call totals')));
	});

	byFunction = remember((/** @type {CallTree} */ calls) => lazyTallies(
		() => this.leaves.addTo(new Tally(calls.keyCount), calls.ofStack, calls.key),
		() => addByKey(new Tally(calls.keyCount), calls, this.byCall(calls).total)));

	/** The total of each stack. */
	byStack = remember(() => addUpwards(this.data.stacks.caller,
		this.leaves.addTo(this.#blank('stack totals', this.data.stacks.caller.length))));

	/** By place, which is the number of a file and line. */
	byLine = remember(() => {
		const { data, leaves } = this, size = data.frames.place.length;

		return lazyTallies(() => leaves.addTo(this.#blank('lines', size), placesOf(data)),
			() => addByKey(this.#blank('line totals', size), lineTreeOf(data), this.byStack()));
	});

	/** The same, with totals for the places of one file only, which is quicker. */
	inFile = remember((/** @type {number} */ file) => {
		const total = this.#blank('file totals', this.data.frames.place.length);
		const places = placesOf(this.data), stacks = this.byStack();

		for (const stack of outermostIn(this.data, file)) {
			total.weight[places[stack]] += stacks.weight[stack];
			total.count[places[stack]] += stacks.count[stack];
		}
		return { self: this.byLine().self, total };
	});
}
