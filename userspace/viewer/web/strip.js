// SPDX-License-Identifier: GPL-2.0-only
// One track's picture: its activity; below that its waits, if any; and then its tasks.
import { nameOf } from './data.js';
import { element, penFor, writeFitted } from './dom.js';
import { SECOND, formatCount, formatPlural, formatSeconds, formatShare } from './format.js';
import { COLOURS, causeColour, taskColour } from './palette.js';

/**
 * @import { Data, Result, Series } from './data.js'
 *
 * @typedef {object} Picture its bins are a pixel wide
 * @property {Series} series
 * @property {Float32Array} activity
 * @property {number} top the activity that fills the height
 * @property {boolean} isThread
 * @property {Map<number, Float32Array>} [waits]
 * @property {{lanes: Int32Array[], hidden: number}} [tasks]
 */

const WAIT_HEIGHT = 6;
const LANE_HEIGHT = 15;

export class Strip {
	canvas = element('canvas');

	/** @param {Data} data @param {Result} result @param {Picture} picture */
	constructor(data, result, picture) {
		this.data = data;
		this.result = result;
		this.picture = picture;
		this.graphHeight = picture.isThread ? 19 : 29;
		this.lanesTop = this.graphHeight + (picture.waits ? WAIT_HEIGHT + 1 : 0);
		const lanes = picture.tasks?.lanes ?? [];
		const pen = penFor(this.canvas, picture.activity.length, this.lanesTop + lanes.length * LANE_HEIGHT);

		this.#paintActivity(pen);
		this.#paintWaits(pen);
		pen.font = '11px system-ui, sans-serif';
		lanes.forEach((bins, lane) => this.#paintLane(pen, bins, this.lanesTop + lane * LANE_HEIGHT));
	}

	/** @param {CanvasRenderingContext2D} pen */
	#paintActivity(pen) {
		const { activity, isThread, top } = this.picture, floor = this.graphHeight;

		pen.moveTo(0, floor);
		activity.forEach((value, x) => {
			const y = floor - (value && Math.max(Math.min(value / top, 1) * (floor - 2), 1));

			pen.lineTo(x, y);
			pen.lineTo(x + 1, y);
		});
		pen.lineTo(activity.length, floor);
		pen.fillStyle = isThread ? COLOURS.thread() : COLOURS.container();
		pen.fill();
	}

	/** The causes share each pixel's height. @param {CanvasRenderingContext2D} pen */
	#paintWaits(pen) {
		const filled = new Float32Array(this.picture.activity.length);

		for (const [cause, bins] of this.picture.waits ?? []) {
			pen.fillStyle = causeColour(nameOf(this.data, cause));
			for (let x = 0, end = 1; x < bins.length; x = end++) {
				while (bins[end] === bins[x] && filled[end] === filled[x])
					end++;
				if (bins[x])
					pen.fillRect(x, this.graphHeight + 1 + filled[x] * WAIT_HEIGHT, end - x,
						bins[x] * WAIT_HEIGHT);
			}
			bins.forEach((part, x) => {
				filled[x] += part;
			});
		}
	}

	/** @param {number} task */
	#taskName(task) {
		return this.data.texts[this.result.tasks?.name[task] ?? 0];
	}

	/** @param {CanvasRenderingContext2D} pen @param {Int32Array} bins @param {number} y */
	#paintLane(pen, bins, y) {
		for (let x = 0, end = 1; x < bins.length; x = end++) {
			while (bins[end] === bins[x])
				end++;
			if (bins[x] < 0)
				continue;
			pen.fillStyle = taskColour(this.#taskName(bins[x]));
			pen.fillRect(x, y + 1, end - x > 3 ? end - x - 1 : end - x, LANE_HEIGHT - 1);
			pen.fillStyle = COLOURS.text();
			if (end - x > 28)
				writeFitted(pen, this.#taskName(bins[x]), x + 3, y + LANE_HEIGHT / 2 + 1, end - x - 6);
		}
	}

	/** @param {number} x @param {number} y */
	taskAt(x, y) {
		const { tasks } = this.result;
		const lane = this.picture.tasks?.lanes[Math.floor((y - this.lanesTop) / LANE_HEIGHT)];
		const task = lane?.[Math.floor(x)] ?? -1;

		return tasks && task >= 0 ? { name: this.#taskName(task), begin: tasks.time[task],
			end: tasks.time[task] + tasks.length[task], cut: tasks.cut[task] > 0,
			details: tasks.arguments[task] > 0 && this.data.texts[tasks.arguments[task] - 1] } : null;
	}

	/** @param {number} x @param {number} y */
	describe(x, y) {
		const { activity, series, tasks, waits } = this.picture;
		const bin = Math.floor(x), task = this.taskAt(x, y), value = activity[bin] ?? 0;

		return [
			task && `Task ${task.name}, ${task.cut ? 'at least ' : ''}` +
				formatSeconds((task.end - task.begin) / SECOND),
			task?.details,
			series.perSecond ? `${(100 * value).toFixed(0)}% of one CPU` :
				`${formatCount(value)} ${series.title} a second`,
			...[...waits ?? []].map(([cause, bins]) => bins[bin] > 0 &&
				`${formatShare(Math.min(bins[bin], 1), 1)} waiting for ${nameOf(this.data, cause)}`),
			tasks?.hidden && `${formatPlural(tasks.hidden, 'task')} too deep to show`,
		].filter((line) => typeof line === 'string');
	}
}
