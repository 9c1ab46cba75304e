// SPDX-License-Identifier: GPL-2.0-only
// A table whose rows may open. Only those on the screen exist as elements.
import { button, element, fill, onKeys, refill } from './dom.js';

/**
 * @import { Child } from './dom.js'
 * @typedef {{title: string, kind: string, sort?: () => void, sorted?: boolean}} Column
 *
 * @typedef {object} Row
 * @property {string} key identifies the row across redraws, so that it stays open
 * @property {() => Child[]} cells
 * @property {() => Row[]} [children] the heaviest first; only if it has any
 * @property {() => void} [activate]
 * @property {boolean} [marked]
 *
 * @typedef {{columns: Column[], count: number, rowAt: (index: number) => Row}} Model
 */

const TABLE_ROW = 24;

export class Table {
	head = element('div', { class: 'row head', role: 'row' });
	body = element('div', { class: 'rows', role: 'rowgroup' });
	/** @type {Column[]} */
	columns = [];
	/** A number is a row of the model that has not been needed yet. */
	items = /** @type {(number | {row: Row, depth: number})[]} */ ([]);
	/** @type {Model['rowAt'] | undefined} */
	rowAt;
	/** The keys of the open rows. */
	opened = new Set();
	cursor = 0;

	/** @param {string} label */
	constructor(label) {
		this.root = element('div', { 'class': 'table', 'role': 'treegrid', 'tabindex': 0,
			'aria-label': label }, this.head, this.body);
		this.root.addEventListener('scroll', () => this.#paint());
		const page = () => Math.floor(this.root.clientHeight / TABLE_ROW) - 2;

		onKeys(this.root, {
			'ArrowUp': () => this.moveTo(this.cursor - 1),
			'ArrowDown': () => this.moveTo(this.cursor + 1),
			'PageUp': () => this.moveTo(this.cursor - page()),
			'PageDown': () => this.moveTo(this.cursor + page()),
			'Home': () => this.moveTo(0),
			'End': () => this.moveTo(Infinity),
			'ArrowRight': () => this.moveTo(this.cursor + (this.#open(this.cursor) ? 0 : 1)),
			'ArrowLeft': () => this.moveTo(this.#close(this.cursor) ? this.cursor : this.#parent()),
			'*': () => this.followHeaviest(),
			'Enter': ({ target }) => target instanceof HTMLButtonElement ? target.click() :
				this.#item(this.cursor)?.row.activate?.(),
			's': () => this.#item(this.cursor)?.row.activate?.(),
		});
	}

	/**
	 * Shows a new model. Rows that were open stay open.
	 * @param {Model} model @param {(index: number) => string} keyAt gives a row's key without building the row
	 */
	show({ columns, count, rowAt }, keyAt) {
		this.columns = columns;
		this.rowAt = rowAt;
		this.items = [];
		for (let i = 0; i < count; i++) {
			if (this.opened.size && this.opened.has(keyAt(i)))
				this.#unfold([rowAt(i)], 0, this.items);
			else
				this.items.push(i);
		}
		refill(this.head, columns.map(({ title, kind, sort, sorted }) => element('div',
			{ 'class': kind, 'role': 'columnheader', 'aria-sort': sorted && 'descending' },
			sort ? button(title, sort, { 'data-key': title, 'title': `Sort by ${title}` }) : title)));
		this.cursor = Math.max(Math.min(this.cursor, this.items.length - 1), 0);
		this.#paint();
	}

	/** @param {number} index */
	#item(index) {
		const item = this.items[index];

		if (typeof item !== 'number')
			return item;
		return this.rowAt && (this.items[index] = { row: this.rowAt(item), depth: 0 });
	}

	/** @param {Row[]} rows @param {number} depth @param {Table['items']} items */
	#unfold(rows, depth, items) {
		for (const row of rows) {
			items.push({ row, depth });
			if (row.children && this.opened.has(row.key))
				this.#unfold(row.children(), depth + 1, items);
		}
		return items;
	}

	/** @param {number} index @returns whether it was closed, and can open */
	#open(index) {
		const item = this.#item(index);

		if (!item?.row.children || this.opened.has(item.row.key))
			return false;
		this.opened.add(item.row.key);
		this.items = this.items.slice(0, index + 1).concat(
			this.#unfold(item.row.children(), item.depth + 1, []), this.items.slice(index + 1));
		return true;
	}

	/** @param {number} index @returns whether it was open */
	#close(index) {
		const item = this.#item(index);
		let end = index + 1;

		if (!item || !this.opened.delete(item.row.key))
			return false;
		while ((this.#item(end)?.depth ?? 0) > item.depth)
			end++;
		this.items.splice(index + 1, end - index - 1);
		return true;
	}

	#parent() {
		const depth = this.#item(this.cursor)?.depth ?? 0;
		let index = this.cursor;

		while (depth && this.#item(index)?.depth !== depth - 1)
			index--;
		return index;
	}

	/** Opens the cursor's row, its first child, and so on. */
	followHeaviest() {
		for (let index = this.cursor; this.#item(index)?.row.children; index++)
			this.#open(index);
		this.#paint();
	}

	/** @param {number} index @param {boolean} [centred] */
	moveTo(index, centred = false) {
		const { root } = this, room = root.clientHeight - 2 * TABLE_ROW;

		this.cursor = Math.max(Math.min(index, this.items.length - 1), 0);
		this.body.style.height = `${this.items.length * TABLE_ROW}px`;
		const top = this.cursor * TABLE_ROW;

		root.scrollTop = centred ? top - room / 2 : Math.min(Math.max(root.scrollTop, top - room), top);
		this.#paint();
	}

	/** @param {number} index @param {Row} row @param {number} depth */
	#twisty(index, row, depth) {
		const twisty = element('span', { class: 'twisty' });

		twisty.style.marginLeft = `calc((${depth} - var(--base)) * min(12px, 55% / var(--levels)))`;
		twisty.addEventListener('click', () => {
			if (row.children && !this.#open(index))
				this.#close(index);
			this.moveTo(index);
		});
		return twisty;
	}

	/** @param {number} index @param {{row: Row, depth: number}} item */
	#draw(index, { row, depth }) {
		const made = element('div', {
			'class': row.marked ? 'row marked' : 'row', 'role': 'row', 'id': `row-${index}`,
			'aria-rowindex': index + 2, 'aria-level': depth + 1,
			'aria-selected': String(index === this.cursor),
			'aria-expanded': row.children && String(this.opened.has(row.key)),
		}, ...row.cells().map((cell, i) => element('div',
			{ class: this.columns[i].kind, role: 'gridcell' },
			this.columns[i].kind === 'name' && this.#twisty(index, row, depth), cell)));

		made.style.top = `${index * TABLE_ROW}px`;
		made.addEventListener('click', ({ detail, target }) => {
			if (target instanceof Element && target.matches('.twisty'))
				return;
			// Drawing it again would drop the text that is being selected.
			if (index !== this.cursor)
				this.moveTo(index);
			if (detail === 2)
				row.activate?.();
		});
		return made;
	}

	#paint() {
		const { root, items } = this, rows = [], depths = [];

		this.body.style.height = `${items.length * TABLE_ROW}px`;
		const first = Math.floor(root.scrollTop / TABLE_ROW);

		for (let i = first; i < first + root.clientHeight / TABLE_ROW + 1; i++) {
			const item = this.#item(i);

			if (!item)
				break;
			rows.push(this.#draw(i, item));
			depths.push(item.depth);
		}
		// Indentation is relative to the shallowest visible row, so that deep names stay on the screen.
		const base = Math.max(Math.min(...depths) - 2, 0);

		this.body.style.setProperty('--base', String(base));
		this.body.style.setProperty('--levels', String(Math.max(...depths) - base + 1));
		fill(this.body, rows);
		root.setAttribute('aria-rowcount', String(items.length + 1));
		root.setAttribute('aria-activedescendant', `row-${this.cursor}`);
	}
}
