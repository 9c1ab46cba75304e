// SPDX-License-Identifier: GPL-2.0-only
// The timeline. Dragging over it selects a range, and so does a click on a task.
import { nameOf } from './data.js';
import { byId, fill, onKeys, refill } from './dom.js';
import { formatTime } from './format.js';
import { causeColour, isDark } from './palette.js';
import { band, findFlags, paintRuler, pauseBands, timeOfX, xOfTime } from './ruler.js';
import { change, parseSpan, spellSpan, state } from './state.js';
import { hideTooltip, legendItem, showTooltip } from './tooltip.js';
import { TrackList } from './track_list.js';

/**
 * @import { Scene } from './scene.js'
 * @import { Span } from './state.js'
 */

const MIN_DRAG = 3;
const KEY_STEPS = 50;

export class Timeline {
	ruler = /** @type {HTMLCanvasElement} */ (byId('ruler'));
	area = byId('overlay');
	grid = { begin: 0, end: 1, count: 1 };
	/** @type {import('./ruler.js').Flag[]} */
	flags = [];
	/** @type {{x: number, press: PointerEvent, moved: boolean} | null} */
	drag = null;
	/** The state that it was last drawn for, to skip needless redraws. */
	drawn = '';

	/** @param {Scene} scene @param {() => void} onRows is called when the reader has opened or closed some */
	constructor(scene, onRows) {
		const sheet = byId('sheet');

		this.scene = scene;
		this.lists = scene.data.results.map((_, side) => new TrackList(side, () => {
			this.#draw();
			onRows();
		}));
		sheet.addEventListener('pointerdown', (event) => this.#press(event));
		sheet.addEventListener('pointermove', (event) => this.#move(event));
		sheet.addEventListener('pointerup', (event) => this.#release(event));
		sheet.addEventListener('pointercancel', () => this.#endDrag());
		sheet.addEventListener('pointerleave', hideTooltip);
		byId('zoom-in').addEventListener('click', () => change({ window: state.range }));
		byId('zoom-out').addEventListener('click', () => change({ window: '' }));
		onKeys(this.ruler, {
			ArrowLeft: ({ shiftKey }) => this.#nudge(-1, shiftKey),
			ArrowRight: ({ shiftKey }) => this.#nudge(1, shiftKey),
		});
	}

	/** @param {Scene} scene */
	show(scene) {
		const key = JSON.stringify([{ ...state, view: '', search: '', zoom: '', source: '', sort: '' },
			isDark(), innerWidth, devicePixelRatio]);

		this.scene = scene;
		if (key !== this.drawn)
			this.#draw();
		this.drawn = key;
	}

	#draw() {
		const { scene } = this;
		const { begin, end } = parseSpan(state.window, scene.whole) ?? scene.whole;

		this.grid = { begin, end: Math.max(end, begin + 1), count: Math.max(this.area.clientWidth, 1) };
		this.flags = findFlags(scene.result, this.grid);
		paintRuler(this.ruler, this.grid, this.flags);
		refill(byId('tracks'),
			this.lists.flatMap((list) => list.rows(scene, this.grid, `${isDark()} ${devicePixelRatio}`)));
		fill(byId('bands'), [...pauseBands(scene.result, this.grid),
			...this.flags.map(({ x }) => band('mark', x, x))]);
		this.#showRange(scene.range);
		this.#showCauses();
		byId('zoom-in').toggleAttribute('disabled', !scene.range || state.window === state.range);
		byId('zoom-out').toggleAttribute('disabled', !state.window);
	}

	#lines() {
		return this.lists.flatMap(({ lines }) => [...lines.values()]);
	}

	#showCauses() {
		const causes = new Set(this.#lines().flatMap(({ strip }) => [...strip.picture.waits?.keys() ?? []]));
		const names = [...causes].map((cause) => nameOf(this.scene.data, cause)).sort();

		fill(byId('causes'), names.map((name) => legendItem(causeColour(name), name.slice(1, -1))));
	}

	/** @param {Span | null} range */
	#showRange(range) {
		const { grid } = this;
		const [from, to] = [range?.begin ?? 0, range?.end ?? 0]
			.map((time) => Math.min(Math.max(xOfTime(grid, time), 0), grid.count));

		fill(byId('shades'),
			range ? [band('shade', 0, from), band('chosen', from, to), band('shade', to, grid.count)] : []);
	}

	/** @param {PointerEvent} event */
	#xOf(event) {
		return event.clientX - this.area.getBoundingClientRect().left;
	}

	/** The line under the pointer, and how far down in it. @param {PointerEvent} event */
	#lineAt(event) {
		const line = this.#lines().find(({ strip }) => strip.canvas === event.target);

		return line && { ...line, y: event.clientY - line.strip.canvas.getBoundingClientRect().top };
	}

	/** @param {number} from @param {number} to */
	#spanOf(from, to) {
		return { begin: timeOfX(this.grid, Math.min(from, to)), end: timeOfX(this.grid, Math.max(from, to)) };
	}

	/** @param {PointerEvent} event */
	#press(event) {
		if (event.button || this.#xOf(event) < 0)
			return;
		this.drag = { x: this.#xOf(event), press: event, moved: false };
		byId('sheet').setPointerCapture(event.pointerId);
	}

	/** @param {PointerEvent} event */
	#move(event) {
		const { drag } = this, x = this.#xOf(event), line = this.#lineAt(event);
		const time = `${formatTime(timeOfX(this.grid, x))} s`;
		const marks = this.flags.filter((flag) => Math.abs(flag.x - x) < 4).map(({ text }) => `Mark: ${text}`);

		if (drag && (drag.moved ||= Math.abs(x - drag.x) >= MIN_DRAG)) {
			this.#showRange(this.#spanOf(drag.x, x));
			showTooltip(event, `${spellSpan(this.#spanOf(drag.x, x)).replace(':', ' to ')} s`, []);
		} else if (line) {
			showTooltip(event, line.title, [time, ...line.strip.describe(x, line.y), ...marks]);
		} else if (event.target === this.ruler) {
			showTooltip(event, time, marks);
		} else {
			hideTooltip();
		}
	}

	#endDrag() {
		this.drag = null;
		this.#showRange(this.scene.range);
	}

	/** @param {PointerEvent} event */
	#release(event) {
		if (!this.drag)
			return;
		const { x, press, moved } = this.drag, line = this.#lineAt(press);
		const span = moved ? this.#spanOf(x, this.#xOf(event)) : line?.strip.taskAt(x, line.y);

		this.#endDrag();
		if (span && span.begin < span.end)
			change({ ...moved ? {} : line?.choice, range: spellSpan(span) });
		else
			change({ range: '' });
	}

	/** Moves the range, or only its end. @param {number} steps @param {boolean} onlyEnd */
	#nudge(steps, onlyEnd) {
		const { grid, scene: { range } } = this, step = grid.count / KEY_STEPS;
		const [from, to] = range ? [xOfTime(grid, range.begin), xOfTime(grid, range.end)] : [0, 5 * step];
		const shift = range ? Math.max(Math.min(steps * step, grid.count - to), onlyEnd ? 1 + from - to : -from) : 0;

		change({ range: spellSpan(this.#spanOf(onlyEnd ? from : from + shift, to + shift)) }, Boolean(range));
	}
}
