// SPDX-License-Identifier: GPL-2.0-only
// The timeline's rows for one result: which are open, their labels, and their pictures.
import { binActivity, binTasks, binWaits } from './bins.js';
import { remember } from './data.js';
import { button, element } from './dom.js';
import { formatShare } from './format.js';
import { isChosen } from './scene.js';
import { change, state } from './state.js';
import { Strip } from './strip.js';
import { findTracks, trackIndices } from './tracks.js';

/**
 * @import { Grid } from './bins.js'
 * @import { Scene } from './scene.js'
 * @import { State } from './state.js'
 * @import { Track } from './tracks.js'
 * @typedef {{track: Track, strip: Strip, title: string, choice: Partial<State>}} Line
 */

const TRACKS_PER_PAGE = 16;

/** @param {Float32Array[]} tracks @param {number} least */
function highest(tracks, least) {
	return tracks.reduce((top, bins) => bins.reduce((a, b) => Math.max(a, b), top), least);
}

/** Both results of a comparison have one scale. @param {Scene} scene @param {number} side @param {Grid} grid */
function otherPeak(scene, side, grid) {
	if (!scene.compares)
		return 1;
	const result = scene.data.results[1 - side], series = scene.seriesOf(result);
	const tracks = findTracks(result, series).slice(0, TRACKS_PER_PAGE);

	return highest(binActivity(series, trackIndices(result, tracks), tracks.length, grid), 1);
}

export class TrackList {
	tracksOf = remember(findTracks);
	/** How many threads each container shows, if the user has opened or closed it. */
	opened = /** @type {Map<string, number>} */ (new Map());
	limit = TRACKS_PER_PAGE;
	/** @type {Map<Track, Line>} */
	lines = new Map();
	/** The inputs that the lines were last drawn for. */
	drawn = '';

	/** @param {number} side @param {() => void} redraw */
	constructor(side, redraw) {
		this.side = side;
		this.redraw = redraw;
	}

	/**
	 * How many of a container's threads to show. A comparison shows none, since threads differ between results.
	 * @param {Scene} scene @param {Track} track @param {number} count of all containers
	 */
	#threadLimit({ compares }, { thread: { container } }, count) {
		return compares ? 0 : this.opened.get(container) ??
			(count === 1 || container === state.container ? TRACKS_PER_PAGE : 0);
	}

	/** @param {Scene} scene @param {Grid} grid @param {string} look changes whenever the colours do */
	rows(scene, grid, look) {
		const result = scene.data.results[this.side];
		const series = scene.series.waits ? result.series[0] : scene.seriesOf(result);
		const all = this.tracksOf(result, series);
		const containers = all.filter(({ thread }, i) => i < this.limit || thread.container === state.container);
		const threads = containers.map((track) => track.children
			.filter(({ thread }) => !state.pid || String(thread.pid) === state.pid)
			.filter(({ thread }, i) => i < this.#threadLimit(scene, track, all.length) ||
				(!scene.compares && String(thread.tid) === state.tid)));
		const key = JSON.stringify([series.title, grid, look,
			[...containers, ...threads.flat()].map(({ members }) => members[0])]);

		if (key !== this.drawn)
			this.lines = new Map([...this.#draw(scene, series, grid, containers, false),
				...this.#draw(scene, series, grid, threads.flat(), true)]);
		this.drawn = key;
		return [...containers.flatMap((track, i) => this.#containerRows(scene, track, threads[i])),
			this.#moreRow(all.length - containers.length, 'containers', () => {
				this.limit += TRACKS_PER_PAGE;
			})];
	}

	/**
	 * @param {Scene} scene @param {import('./data.js').Series} series @param {Grid} grid
	 * @param {Track[]} tracks @param {boolean} isThread
	 * @returns {[Track, Line][]}
	 */
	#draw(scene, series, grid, tracks, isThread) {
		const { compares, data } = scene;
		const result = data.results[this.side], trackOf = trackIndices(result, tracks);
		const activity = binActivity(series, trackOf, tracks.length, grid);
		const waitSeries = isThread ? result.series.find(({ waits }) => waits) : undefined;
		const waits = waitSeries && binWaits(data, waitSeries, trackOf, tracks.length, grid);
		const tasks = isThread && result.tasks ? binTasks(result.tasks, trackOf, tracks.length, grid) : [];
		const top = series.perSecond && isThread ? 1 :
			highest(activity, isThread ? 1 : otherPeak(scene, this.side, grid));

		return tracks.map((track, i) => {
			const { container, name, process, tid } = track.thread;

			return [track, {
				track,
				strip: new Strip(data, result,
					{ series, activity: activity[i], top, isThread, waits: waits?.[i], tasks: tasks[i] }),
				title: isThread ? `${name === process ? name : `${process}: ${name}`} ${tid}` :
					(compares ? ['before: ', 'after: '][this.side] : '') + container,
				choice: isThread ? { container, tid: String(tid) } : { container, pid: '', tid: '' },
			}];
		});
	}

	/** @param {Scene} scene @param {Track} track @param {Track[]} threads */
	#containerRows(scene, track, threads) {
		const { container } = track.thread;
		const twisty = button('', () => {
			this.opened.set(container, threads.length ? 0 : TRACKS_PER_PAGE);
			this.redraw();
		}, { 'class': 'twisty', 'aria-expanded': String(threads.length > 0), 'hidden': scene.compares,
			'aria-label': `Threads of ${container}`, 'data-key': `threads ${container}` });
		const left = track.children.filter(({ thread }) => !state.pid || String(thread.pid) === state.pid);

		return [this.#row(scene, track, twisty), ...threads.map((thread) => this.#row(scene, thread, null)),
			threads.length > 0 && this.#moreRow(left.length - threads.length, 'threads', () => {
				this.opened.set(container, threads.length + TRACKS_PER_PAGE);
			})];
	}

	/** @param {Scene} scene @param {Track} track @param {HTMLElement | null} twisty only of a container */
	#row({ data, totals }, track, twisty) {
		const { strip, title, choice } = /** @type {Line} */ (this.lines.get(track));
		const { threads, weight } = totals[this.side];
		const isSelected = twisty ? state.container === choice.container && !state.tid && !state.pid :
			state.tid === choice.tid;
		const isIn = track.members.some((number) => isChosen(data.results[this.side].threads[number]));
		const part = track.members.reduce((sum, number) => sum + threads.weight[number], 0);
		const undo = twisty ? { container: '' } : { tid: '' };

		return element('div', { class: `track ${twisty ? 'container' : 'thread'}${isIn ? '' : ' out'}` },
			element('div', { class: 'label' }, twisty,
				button(title, () => change(isSelected ? undo : choice),
					{ 'class': 'link', 'title': title, 'aria-pressed': String(isSelected),
						'data-key': `${this.side} ${choice.container} ${choice.tid}` }),
				element('span', { class: 'faint' }, isIn && formatShare(part, weight))),
			strip.canvas);
	}

	/** @param {number} count @param {string} noun @param {() => void} action */
	#moreRow(count, noun, action) {
		return count > 0 && element('div', { class: 'track thread' }, element('div', { class: 'label' },
			button(`more ${noun} (${count})`, () => {
				action();
				this.redraw();
			}, { 'class': 'link faint', 'data-key': `${this.side} more ${noun}` })));
	}
}
