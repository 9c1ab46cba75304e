// SPDX-License-Identifier: GPL-2.0-only
// The flame graph. In a comparison, its colours show how each call changed.
import { KIND, nameOf, placeOf } from './data.js';
import { button, element, fill, onKeys, penFor, writeFitted } from './dom.js';
import { hasSamples } from './figures.js';
import { layOutFlame, matchedWeight } from './flame_layout.js';
import { formatPlural, formatShare, formatWeight } from './format.js';
import { COLOURS, changeColour, functionColour } from './palette.js';
import { change, parseIndex, state } from './state.js';
import { hideTooltip, legendItem, showTooltip } from './tooltip.js';

/**
 * @import { Basis } from './change.js'
 * @import { Box } from './flame_layout.js'
 * @import { Scene } from './scene.js'
 */

const FLAME_ROW = 19;

/** @param {Basis} basis @param {Scene} scene @param {number} call */
function changeOfCall(basis, { totals, calls }, call) {
	return basis.changeOf(totals.map((each) => each.byCall(calls).total.at(call)));
}

/** @param {Basis} basis @param {Scene} scene @param {number} call @param {string[]} shares */
function describeChange(basis, scene, call, shares) {
	const moved = changeOfCall(basis, scene, call);
	const [before, after] = moved.values.map((value, side) =>
		basis.kind === 'share' ? shares[side] : `${basis.format(value)} (${shares[side]})`);

	return [`${before} before, ${after} after`, `Change ${basis.formatChange(moved)}`];
}

/** @param {Scene} scene @param {number} call */
function describeCall(scene, call) {
	const { calls, data, series, shown } = scene;
	const { total } = shown.byCall(calls);
	const self = calls.children(call, () => true)
		.reduce((rest, child) => rest - total.weight[child], total.weight[call]);
	const missing = [call, ...calls.children(call, () => true)].filter((each) => !hasSamples(scene, calls.key[each]))
		.reduce((sum, each) => sum + total.count[each], 0);
	const place = [placeOf(data, calls.key[call]), calls.inlined[call] ? 'inlined' : ''];
	const shares = scene.totals.map((each) =>
		formatShare(each.byCall(calls).total.weight[call], each.weight));
	const figures = scene.basis ? describeChange(scene.basis, scene, call, shares) :
		[`Total ${shares[0]}, ${formatWeight(series, total.weight[call])}`,
			`Self ${formatShare(self, shown.weight)}`];

	return [place.filter(Boolean).join(', '), ...figures,
		formatPlural(total.count[call] - missing, scene.noun)].filter(Boolean);
}

/** @param {Scene} scene @param {number} call */
function colourOfCall(scene, call) {
	const func = scene.calls.key[call];

	if (scene.matches)
		return scene.matches[func] ? COLOURS.match() : COLOURS.dimmed();
	return scene.basis ? changeColour(changeOfCall(scene.basis, scene, call)) :
		functionColour(scene.data.functions.kind[func], nameOf(scene.data, func));
}

/** @param {Scene} scene */
function flameLegend({ basis, calls, data, matches, shown }) {
	if (matches) {
		const weight = matchedWeight(calls, shown.byCall(calls).total.weight, matches);

		return [legendItem(COLOURS.match(), `${formatShare(weight, shown.weight)} matches`)];
	}
	if (basis)
		return [legendItem(changeColour({ size: 0.15, noise: false }), 'more'),
			legendItem(changeColour({ size: -0.15, noise: false }), 'less'),
			legendItem(changeColour({ size: 0, noise: true }), 'noise')];
	return ['user', 'kernel', 'generated'].map((meaning, kind) =>
		(kind === KIND.USER || data.functions.kind.includes(kind)) &&
		legendItem(functionColour(kind, ''), meaning));
}

export class FlameView {
	canvas = element('canvas');
	sheet = element('div', {}, this.canvas);
	scroller = element('div', { 'class': 'flame', 'tabindex': 0, 'role': 'application',
		'aria-label': 'Flame graph. The arrows move, Enter zooms, and S shows the source.' },
	this.sheet);
	details = element('div', { 'class': 'details', 'aria-live': 'polite' });
	legend = element('div', { class: 'legend' });
	sourceButton = button('Source', () => this.scene.showSource(this.scene.calls.key[this.cursor.call]));
	callersButton = button('Callers', () => change({ view: 'bottom-up',
		search: nameOf(this.scene.data, this.scene.calls.key[this.cursor.call]) }));
	resetButton = button('Reset zoom', () => change({ zoom: '' }));
	root = element('div', { class: 'view' }, this.scroller, element('div', { class: 'bar' },
		this.details, this.sourceButton, this.callersButton, this.resetButton, this.legend));
	/** @type {Box[][]} */
	rows = [];
	/** @type {Box} */
	cursor = { call: 0, depth: 0, x: 0, width: 0 };
	zoom = -1;

	/** @param {Scene} scene */
	constructor(scene) {
		this.scene = scene;
		for (const type of ['scroll', 'focus', 'blur'])
			this.scroller.addEventListener(type, () => this.#paint());
		this.canvas.addEventListener('mousemove', (event) => this.#hover(event));
		this.canvas.addEventListener('mouseleave', hideTooltip);
		this.canvas.addEventListener('click', (event) => this.#zoomTo(this.#boxAt(event)));
		onKeys(this.scroller, {
			ArrowLeft: () => this.#moveTo(this.#beside(-1)),
			ArrowRight: () => this.#moveTo(this.#beside(1)),
			ArrowUp: () => this.#moveTo(this.#above()),
			ArrowDown: () => this.#moveTo(this.#below()),
			Enter: () => this.#zoomTo(this.cursor),
			Backspace: () => change({ zoom: '' }),
			s: () => this.sourceButton.click(),
			c: () => this.callersButton.click(),
		});
	}

	/** @param {Scene} scene */
	show(scene) {
		const { calls, shown } = scene;
		const weights = shown.byCall(calls).total.weight;
		let zoom = calls.ofStack[parseIndex(state.zoom, calls.ofStack.length)];

		while (zoom && !weights[zoom])
			zoom = calls.parent[zoom];
		const stays = zoom === this.zoom && calls === this.scene.calls;

		this.scene = scene;
		this.zoom = zoom;
		this.rows = layOutFlame(calls, weights, zoom, this.scroller.clientWidth);
		this.sheet.style.height = `${this.rows.length * FLAME_ROW}px`;
		this.resetButton.disabled = !zoom;
		fill(this.legend, flameLegend(scene));
		const kept = this.rows[this.cursor.depth]?.find(({ call }) => stays && call === this.cursor.call);

		this.#moveTo(kept ?? this.rows.find(([first]) => first.call === zoom)?.[0], !kept);
	}

	/** @param {Box | undefined} box */
	#moveTo(box, scrolls = true) {
		if (!box)
			return;
		const { scene, scroller } = this, func = scene.calls.key[box.call];
		const top = box.depth * FLAME_ROW, room = scroller.clientHeight - 4 * FLAME_ROW;

		this.cursor = box;
		if (scrolls)
			scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, top - room), top - FLAME_ROW);
		fill(this.details, [element('strong', {}, nameOf(scene.data, func)),
			element('span', {}, describeCall(scene, box.call).join(' · '))]);
		this.sourceButton.disabled = this.callersButton.disabled = !scene.isCode(func);
		this.#paint();
	}

	/** @param {number} step */
	#beside(step) {
		const row = this.rows[this.cursor.depth];

		return row[row.indexOf(this.cursor) + step];
	}

	#above() {
		const parent = this.scene.calls.parent[this.cursor.call];

		return this.rows[this.cursor.depth - 1]?.find(({ call }) => call === parent);
	}

	#below() {
		const { parent } = this.scene.calls;

		return this.rows[this.cursor.depth + 1]?.find(({ call }) => parent[call] === this.cursor.call);
	}

	/** @param {Box | undefined} box */
	#zoomTo(box) {
		if (!box)
			return;
		this.#moveTo(box, false);
		change({ zoom: box.call ? String(this.scene.calls.stack[box.call]) : '' });
	}

	/** @param {MouseEvent} event */
	#boxAt({ offsetX, offsetY }) {
		return this.rows[Math.floor((offsetY + this.scroller.scrollTop) / FLAME_ROW)]
			?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
	}

	/** @param {MouseEvent} event */
	#hover(event) {
		const { scene } = this, box = this.#boxAt(event);

		this.canvas.style.cursor = box ? 'pointer' : '';
		if (box)
			showTooltip(event, nameOf(scene.data, scene.calls.key[box.call]), describeCall(scene, box.call));
		else
			hideTooltip();
	}

	/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} y */
	#paintBox(pen, { call, x, width }, y) {
		const { calls, data } = this.scene;

		pen.fillStyle = colourOfCall(this.scene, call);
		pen.fillRect(x, y, width > 3 ? width - 1 : width, FLAME_ROW - 1);
		if (width < 28)
			return;
		pen.fillStyle = COLOURS.text();
		writeFitted(pen, nameOf(data, calls.key[call]) + (calls.inlined[call] ? ' (inlined)' : ''),
			x + 4, y + FLAME_ROW / 2, width - 8);
	}

	#paint() {
		const { clientWidth, clientHeight, scrollTop } = this.scroller, { cursor } = this;
		const pen = penFor(this.canvas, clientWidth, clientHeight);
		const zoomDepth = this.rows.findIndex(([first]) => first.call === this.zoom);

		for (const row of this.rows.slice(scrollTop / FLAME_ROW, (scrollTop + clientHeight) / FLAME_ROW + 1)) {
			pen.globalAlpha = row[0].depth < zoomDepth ? 0.55 : 1;
			for (const box of row)
				this.#paintBox(pen, box, box.depth * FLAME_ROW - scrollTop);
		}
		pen.globalAlpha = 1;
		pen.strokeStyle = COLOURS.text();
		pen.lineWidth = this.scroller.matches(':focus-visible') ? 3 : 1;
		pen.strokeRect(cursor.x + 0.5, cursor.depth * FLAME_ROW - scrollTop + 0.5,
			Math.max(cursor.width - 2, 1), FLAME_ROW - 2);
	}
}
