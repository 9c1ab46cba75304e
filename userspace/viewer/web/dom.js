// SPDX-License-Identifier: GPL-2.0-only
// Helpers for elements, canvases and keys. Strings become text nodes, and nothing is ever parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} [attributes] false leaves one out
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
	const made = document.createElement(tag);

	for (const [name, value] of Object.entries(attributes))
		if (value !== false && value !== undefined)
			made.setAttribute(name, value === true ? '' : String(value));
	fill(made, children);
	return made;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, children) {
	parent.replaceChildren();
	for (const child of children)
		if (child)
			parent.append(child);
}

/**
 * @param {Child} label
 * @param {() => void} action
 * @param {Record<string, string | number | boolean | undefined>} [attributes]
 */
export function button(label, action, attributes = {}) {
	const made = element('button', { type: 'button', ...attributes }, label);

	made.addEventListener('click', action);
	return made;
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id of an input or a select */
export function fieldById(id) {
	return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Like fill(), but the focus passes to the new element that has the same data-key.
 * @param {Element} parent @param {Child[]} children
 */
export function refill(parent, children) {
	const focused = parent.contains(document.activeElement) ? document.activeElement : null;
	const key = focused?.getAttribute('data-key');

	fill(parent, children);
	for (const each of key ? parent.querySelectorAll('[data-key]') : [])
		if (each instanceof HTMLElement && each.dataset.key === key)
			each.focus({ preventScroll: true });
}

/**
 * Sizes and clears a canvas, for drawing in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function penFor(canvas, width, height) {
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
	const [columns, rows] = [width, height].map((length) => Math.round(length * devicePixelRatio));

	if (canvas.width === columns && canvas.height === rows)
		pen.reset();
	else
		Object.assign(canvas, { width: columns, height: rows });
	canvas.style.width = `${width}px`;
	canvas.style.height = `${height}px`;
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = '12px system-ui, sans-serif';
	pen.textBaseline = 'middle';
	return pen;
}

/**
 * Writes as much of a text as fits.
 * @param {CanvasRenderingContext2D} pen @param {string} text
 * @param {number} x @param {number} y @param {number} room
 */
export function writeFitted(pen, text, x, y, room) {
	let part = text.slice(0, Math.max(room / 3, 0));
	let width = part.length < 4 && part !== text ? Infinity : pen.measureText(part).width;

	if (part === text && width <= room) {
		pen.fillText(text, x, y);
		return;
	}
	while (width > room && part.length > 2) {
		part = part.slice(0, Math.min(part.length * room / width, part.length) - 1);
		width = pen.measureText(`${part}…`).width;
	}
	if (part.length > 2)
		pen.fillText(`${part}…`, x, y);
}

/**
 * Calls the action that a key has, unless it is part of one of the browser's shortcuts.
 * @param {HTMLElement | Document} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 */
export function onKeys(target, actions) {
	target.addEventListener('keydown', (/** @type {any} */ event) => {
		if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented ||
		    !Object.hasOwn(actions, event.key))
			return;
		if (event.target !== target && event.target.matches('select, [type=search], [type=text]'))
			return;
		event.preventDefault();
		actions[event.key](event);
	});
}
