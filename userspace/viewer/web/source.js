// SPDX-License-Identifier: GPL-2.0-only
// One source file, with each line's figures, beside a list of the hottest lines of all files.
import { nameOf } from './data.js';
import { button, element, fill, refill } from './dom.js';
import { figureCells, figureColumns, figuresAt, shareCell } from './figures.js';
import { change, parseIndex, state } from './state.js';
import { Table } from './table.js';

/**
 * @import { Source } from './data.js'
 * @import { Scene } from './scene.js'
 * @import { Tally } from './totals.js'
 */

const HOT_LINES = 30;

/**
 * The `count` heaviest indices that have any weight, without sorting them all.
 * @param {Float64Array} weights @param {number} count @param {(index: number) => boolean} wanted
 */
export function heaviest(weights, count, wanted) {
	/** @type {number[]} */
	const top = [];

	for (let index = 0, least = 0; index < weights.length; index++)
		if (weights[index] > least && wanted(index)) {
			top[Math.min(top.length, count - 1)] = index;
			top.sort((a, b) => weights[b] - weights[a]);
			least = weights[top[count - 1]] ?? 0;
		}
	return top;
}

/**
 * The lines where most samples fell, as frames. Waits have no self weight on a line, so totals rank them.
 * @param {Scene} scene @param {number} count
 */
export function hottestLines({ data: { frames }, series, shown }, count) {
	const tally = shown.byLine()[series.waits ? 'total' : 'self'];

	// Place 0 is that of code without lines.
	return heaviest(tally.weight, count, (place) => place > 0)
		.map((place) => ({ frame: frames.place.indexOf(place, place), cost: tally.at(place) }));
}

/** "burn.c:42" @param {Scene} scene @param {number} frame */
export function positionOf({ data: { frames, texts } }, frame) {
	return `${texts[frames.file[frame]].split('/').pop()}:${frames.line[frame]}`;
}

/**
 * The numbers of the lines to list, and the keys of those that have frames. A line beyond the end of
 * the text is listed too, so that no count is hidden.
 * @param {Scene} scene @param {number} file @param {Tally[]} totals @param {number} length
 */
function linesOfFile({ data: { frames } }, file, totals, length) {
	/** @type {Map<number, number>} */
	const keys = new Map();

	for (let frame = 0; (frame = frames.file.indexOf(file, frame + 1)) > 0;)
		if (totals.some(({ count }) => count[frames.place[frame]]))
			keys.set(frames.line[frame], frames.place[frame]);
	const beyond = [...keys.keys()].filter((line) => !line || line > length).sort((a, b) => a - b);

	return { keys, beyond, numbers: Array.from({ length }, (_, i) => i + 1).concat(beyond) };
}

/** @param {Scene} scene @param {Source} source @param {number} side */
function isEditedSince({ data }, source, side) {
	// The start is given in whole seconds, as the file's time is.
	return source.modified > Date.parse(data.results[side].summary.started) / 1000;
}

/**
 * Whether the source text can match the result that is shown. If the two results ran different builds, the text is
 * taken to be the second's, unless it was modified after the second result began and before the first did.
 * @param {Scene} scene @param {Source} source
 */
function fitsShown(scene, source) {
	return !source.rebuilt ||
		scene.side === (isEditedSince(scene, source, 1) && !isEditedSince(scene, source, 0) ? 0 : 1);
}

/** @param {Scene} scene @param {Source | undefined} source */
function describeBuilds(scene, source) {
	if (!source?.rebuilt)
		return '';
	return 'Lines match only where both results ran the very same build, so these are the figures of ' +
		`${scene.result.summary.result} alone. ` +
		(source.lines && !fitsShown(scene, source) ? 'The text is left out, as it goes with the other result.' : '');
}

/** @param {Scene} scene @param {Source | undefined} source @param {boolean} isTooShort */
function describeSource(scene, source, isTooShort) {
	if (!source)
		return 'No line information was recorded. runsa -finalize -search-dir DIR adds debug files.';
	if (source.problem)
		return `Only the lines' figures are shown: ${source.problem}.`;
	if (!fitsShown(scene, source))
		return '';
	if (isTooShort)
		return `${source.path} is too short to be the file that was compiled.`;
	return isEditedSince(scene, source, scene.side) ?
		`${source.path} was changed after the collection began, so lines may have moved.` : '';
}

export class SourceView {
	table = new Table('Source');
	title = element('div', { class: 'details' });
	note = element('p', { class: 'note' });
	list = element('nav', { 'class': 'hot-lines', 'aria-label': 'Hottest lines' });
	root = element('div', { class: 'view source' }, element('div', { class: 'view' },
		element('div', { class: 'bar' }, this.title), this.note, this.table.root), this.list);
	frame = -1;

	/** @param {Scene} scene */
	show(scene) {
		const { frames, sources, texts } = scene.data;
		const hot = hottestLines(scene, HOT_LINES);
		const frame = parseIndex(state.source, frames.file.length) || (hot[0]?.frame ?? 0);
		const file = frames.file[frame], path = sources[file]?.path;
		const isTooShort = this.#showLines(scene, frame);

		fill(this.title, [element('strong', {}, frame ? nameOf(scene.data, frames.function[frame]) : 'Source'),
			element('span', {}, texts[file], path && path !== texts[file] && `, read from ${path}`)]);
		fill(this.note, [describeBuilds(scene, sources[file]), describeSource(scene, sources[file], isTooShort)]);
		refill(this.list, [element('h2', {}, 'Hottest lines'), ...hot.map((line) => button(
			element('span', {}, shareCell(line.cost, scene.shown), positionOf(scene, line.frame)),
			() => change({ source: String(line.frame) }),
			{ 'data-key': line.frame, 'title': `${texts[frames.file[line.frame]]}:${frames.line[line.frame]}`,
				'aria-current': frames.place[line.frame] === frames.place[frame] && 'true' }))]);
	}

	/** @param {Scene} scene @param {number} frame @returns whether lines lie beyond the text */
	#showLines(scene, frame) {
		const { frames, sources } = scene.data;
		const file = frames.file[frame], source = sources[file];
		const text = source?.lines && fitsShown(scene, source) ? source.lines : [];
		const terms = source?.rebuilt ? { basis: undefined, series: scene.series, totals: [scene.shown] } : scene;
		const tallies = terms.totals.map((totals) => totals.inFile(file || -1));
		const { keys, beyond, numbers } = linesOfFile(scene, file || -1,
			tallies.map(({ total }) => total), text.length);
		// Beside the text, a comparison has room only for the totals.
		const columns = figureColumns(terms, null).slice(0, terms.basis ? 3 : undefined);
		const cellsOf = (/** @type {number} */ key) =>
			figureCells(terms, figuresAt(tallies, key)).slice(0, columns.length);
		const rowOf = (/** @type {number} */ line, key = keys.get(line)) => ({
			key: String(line),
			cells: () => [...key ? cellsOf(key) : columns.map(() => ''),
				line ? String(line) : '?', element('span', { title: text[line - 1] }, text[line - 1])],
		});

		this.table.show({
			columns: [...columns, { title: 'Line', kind: 'line' }, { title: 'Source', kind: 'code' }],
			count: numbers.length,
			rowAt: (index) => rowOf(numbers[index]),
		}, String);
		if (frame !== this.frame)
			this.table.moveTo(numbers.indexOf(frames.line[frame]), true);
		this.frame = frame;
		return beyond.some(Boolean);
	}
}
