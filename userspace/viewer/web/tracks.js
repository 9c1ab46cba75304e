// SPDX-License-Identifier: GPL-2.0-only
// The rows of the timeline: containers, and below each its threads, the busiest first.

/**
 * @import { Result, Series, Thread } from './data.js'
 *
 * @typedef {object} Track
 * @property {Thread} thread the member that gives it its name
 * @property {number[]} members the numbers of its threads
 * @property {number} weight
 * @property {number} taskCount
 * @property {Track[]} children
 */

/**
 * @param {Result} result @param {number[]} members
 * @param {{weights: Float64Array, tasks: Uint32Array}} loads by thread
 * @param {((thread: Thread) => string | number)[]} levels what to group by
 * @returns {Track[]}
 */
function groupThreads(result, members, loads, [keyOf, ...deeper]) {
	/** @type {Map<string | number, Track>} */
	const tracks = new Map();

	for (const number of members) {
		const thread = result.threads[number];
		const track = tracks.get(keyOf(thread)) ??
			{ thread, members: [], weight: 0, taskCount: 0, children: [] };

		// A thread that changed its name goes by the one that it ran most under.
		if (loads.weights[number] > track.weight / 2)
			track.thread = thread;
		track.members.push(number);
		track.weight += loads.weights[number];
		track.taskCount += loads.tasks[number];
		tracks.set(keyOf(thread), track);
	}
	for (const track of deeper.length ? tracks.values() : [])
		track.children = groupThreads(result, track.members, loads, deeper);
	return [...tracks.values()].sort((a, b) => b.weight - a.weight || b.taskCount - a.taskCount);
}

/** The idle tasks have no track. @param {Result} result @param {Series} series */
export function findTracks(result, { entries }) {
	const { threads } = result;
	const loads = { weights: new Float64Array(threads.length), tasks: new Uint32Array(threads.length) };

	for (let i = 0; i < entries.thread.length; i++)
		loads.weights[entries.thread[i]] += entries.weight[i];
	for (const thread of result.tasks?.thread ?? [])
		loads.tasks[thread]++;
	return groupThreads(result, [...threads.keys()].filter((number) => !threads[number].idle), loads,
		[({ container }) => container, ({ tid }) => tid]);
}

/**
 * For each thread, the index of its track; or -1.
 * @param {Result} result @param {Track[]} tracks
 */
export function trackIndices(result, tracks) {
	const indices = new Int32Array(result.threads.length).fill(-1);

	tracks.forEach(({ members }, index) => members.forEach((number) => {
		indices[number] = index;
	}));
	return indices;
}
