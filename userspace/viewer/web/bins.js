// SPDX-License-Identifier: GPL-2.0-only
// Adds up samples, waits and tasks in bins of time, so that the cost of drawing does not depend on their number.
import { lowerBound } from './data.js';
import { SECOND } from './format.js';

/**
 * @import { Data, Series, Tasks } from './data.js'
 * @import { Span } from './state.js'
 * @typedef {Span & {count: number}} Grid
 */

export const MAX_TASK_LANES = 6;

/**
 * Adds to each bin the part of it that lies between two positions.
 * @param {Float32Array} bins @param {number} from @param {number} to
 */
function cover(bins, from, to) {
	for (let bin = Math.max(Math.floor(from), 0); bin < to && bin < bins.length; bin++)
		bins[bin] += Math.min(to, bin + 1) - Math.max(from, bin);
}

/**
 * For each track and bin, the CPUs in use or the events per second. A sample of CPU time is spread over the time
 * that it stands for, since counting points in narrow bins would draw a steady load as a comb.
 * @param {Series} series @param {Int32Array} trackOf by thread @param {number} trackCount
 * @param {Grid} grid
 */
export function binActivity({ entries: { time, weight, thread }, perSecond }, trackOf, trackCount, grid) {
	const tracks = Array.from({ length: trackCount }, () => new Float32Array(grid.count));
	const scale = grid.count / (grid.end - grid.begin);

	for (let i = 0; trackCount && i < time.length; i++) {
		const track = trackOf[thread[i]], at = (time[i] - grid.begin) * scale;

		if (track < 0 || at < 0)
			continue;
		if (perSecond)
			cover(tracks[track], at - weight[i] * SECOND / perSecond * scale, at);
		else if (at < grid.count)
			tracks[track][Math.floor(at)] += weight[i] * scale * SECOND;
	}
	return tracks;
}

/**
 * For each track and cause, the part of each bin that was waited. A cause is the number of a
 * pseudo-function, such as [futex].
 * @param {Data} data @param {Series} waits @param {Int32Array} trackOf @param {number} trackCount
 * @param {Grid} grid
 */
export function binWaits({ frames, stacks }, { entries }, trackOf, trackCount, grid) {
	/** @type {Map<number, Float32Array>[]} */
	const tracks = Array.from({ length: trackCount }, () => new Map());
	const scale = grid.count / (grid.end - grid.begin);

	for (let i = 0; trackCount && i < entries.time.length; i++) {
		const track = trackOf[entries.thread[i]], from = (entries.time[i] - grid.begin) * scale;

		if (track < 0 || from >= grid.count || entries.time[i] + entries.weight[i] <= grid.begin)
			continue;
		const cause = frames.function[stacks.frame[entries.stack[i]]];
		let bins = tracks[track].get(cause);

		if (!bins)
			tracks[track].set(cause, bins = new Float32Array(grid.count));
		cover(bins, from, from + entries.weight[i] * scale);
	}
	return tracks;
}

/**
 * For each track, lanes that hold for each bin the number of its longest task, or -1. A task takes
 * the first lane that is free, so a nested task lies below the one that encloses it.
 * @param {Tasks} tasks @param {Int32Array} trackOf @param {number} trackCount @param {Grid} grid
 */
export function binTasks({ time, length, thread }, trackOf, trackCount, grid) {
	const tracks = Array.from({ length: trackCount }, () =>
		({ lanes: /** @type {Int32Array[]} */ ([]), ends: new Float64Array(MAX_TASK_LANES), hidden: 0 }));
	const scale = grid.count / (grid.end - grid.begin);

	for (let i = 0, last = lowerBound(time, grid.end + 1); trackCount && i < last; i++) {
		const end = time[i] + length[i];

		if (trackOf[thread[i]] < 0 || end < grid.begin)
			continue;
		const track = tracks[trackOf[thread[i]]];
		let lane = 0;

		while (track.ends[lane] > time[i])
			lane++;
		if (lane === MAX_TASK_LANES) {
			track.hidden++;
			continue;
		}
		const bins = track.lanes[lane] ??= new Int32Array(grid.count).fill(-1);
		const first = Math.min(Math.max(Math.floor((time[i] - grid.begin) * scale), 0), grid.count - 1);

		track.ends[lane] = end;
		if (bins[first] < 0 || length[bins[first]] < length[i])
			bins[first] = i;
		bins.fill(i, first + 1, Math.ceil((end - grid.begin) * scale));
	}
	return tracks;
}
