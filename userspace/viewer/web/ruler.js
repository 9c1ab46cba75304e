// SPDX-License-Identifier: GPL-2.0-only
// The scale above the timeline, with the marks; and the lines and bands that run through the tracks.
import { element, penFor, writeFitted } from './dom.js';
import { SECOND, formatTime } from './format.js';
import { COLOURS } from './palette.js';

/**
 * @import { Grid } from './bins.js'
 * @import { Result } from './data.js'
 * @import { Span } from './state.js'
 * @typedef {{x: number, text: string}} Flag
 */

const RULER_HEIGHT = 22;
const FLAGS_HEIGHT = 16;
const TICK_SPACING = 90;

/** @param {Grid} grid @param {number} time */
export function xOfTime({ begin, end, count }, time) {
	return (time - begin) / (end - begin) * count;
}

/** The time at `x`, rounded to the precision of one pixel. @param {Grid} grid @param {number} x */
export function timeOfX({ begin, end, count }, x) {
	const step = Math.max(10 ** Math.floor(Math.log10((end - begin) / count)), 1);
	const time = Math.round((begin + x / count * (end - begin)) / step) * step;

	return Math.min(Math.max(time, begin), end);
}

/** The marks in the window. Those on one pixel make one flag. @param {Result} result @param {Grid} grid */
export function findFlags({ summary }, grid) {
	/** @type {Flag[]} */
	const flags = [];

	for (const { time, text } of summary.marks) {
		const x = Math.min(Math.floor(xOfTime(grid, time * SECOND)), grid.count - 1);

		if (x < 0 || time * SECOND > grid.end)
			continue;
		if (flags.at(-1)?.x !== x)
			flags.push({ x, text: text || 'mark' });
		else if (!flags[flags.length - 1].text.endsWith(', and more'))
			flags[flags.length - 1].text += ', and more';
	}
	return flags;
}

/** @param {HTMLCanvasElement} canvas @param {Grid} grid @param {Flag[]} flags */
export function paintRuler(canvas, grid, flags) {
	const pen = penFor(canvas, grid.count, RULER_HEIGHT + (flags.length ? FLAGS_HEIGHT : 0));
	const least = Math.max((grid.end - grid.begin) / grid.count * TICK_SPACING, 1);
	const power = 10 ** Math.floor(Math.log10(least));
	const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);

	pen.font = '11px system-ui, sans-serif';
	pen.fillStyle = COLOURS.faintText();
	for (let tick = 0; tick < grid.count / TICK_SPACING + 1; tick++) {
		const time = (Math.ceil(grid.begin / step) + tick) * step, x = Math.floor(xOfTime(grid, time));

		pen.fillRect(x, 5, 1, RULER_HEIGHT - 9);
		if (x < grid.count - 40)
			pen.fillText(`${formatTime(time)} s`, x + 4, RULER_HEIGHT / 2 + 1);
	}
	pen.fillStyle = COLOURS.mark();
	flags.forEach(({ x, text }, i) => {
		pen.fillRect(x, RULER_HEIGHT, 2, FLAGS_HEIGHT);
		writeFitted(pen, text, x + 5, RULER_HEIGHT + FLAGS_HEIGHT / 2, (flags[i + 1]?.x ?? grid.count) - x - 8);
	});
}

/** @param {string} kind @param {number} from @param {number} to */
export function band(kind, from, to) {
	const made = element('div', { class: kind });

	made.style.left = `${from}px`;
	made.style.width = `${Math.max(to - from, 0)}px`;
	return made;
}

/** The pauses in the window. Those that touch on the screen make one band. @param {Result} result @param {Grid} grid */
export function pauseBands({ summary }, grid) {
	/** @type {Span[]} */
	const spans = [];

	for (const pause of summary.pauses) {
		const begin = Math.max(xOfTime(grid, pause.begin * SECOND), 0);
		const end = Math.min(xOfTime(grid, pause.end * SECOND), grid.count), last = spans.at(-1);

		if (last && begin < end && begin - last.end < 1)
			last.end = end;
		else if (begin < end)
			spans.push({ begin, end });
	}
	return spans.map(({ begin, end }) => band('pause', begin, end));
}
