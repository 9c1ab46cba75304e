// SPDX-License-Identifier: GPL-2.0-only
// Decodes the profile that runsa wrote into the page. Times are nanoseconds since the start of a result.
import { byId, element } from './dom.js';

/** The kinds of function. The numbers must match those in viewer/stacks.c. */
export const KIND = { USER: 0, KERNEL: 1, GENERATED: 2, LABEL: 3, CONTAINER: 4, PROCESS: 5 };

/**
 * @typedef {object} Thread one that changes its name or container gets a further entry
 * @property {string} container
 * @property {string} process
 * @property {string} name
 * @property {number} pid
 * @property {number} tid
 * @property {number} innerPid
 * @property {boolean} idle
 *
 * @typedef {object} Series the samples of one event, or the waits; entries with the same stack are adjacent
 * @property {string} title
 * @property {number} perSecond the weight that makes a second; 0 if it measures no time
 * @property {number} period the usual weight of a sample
 * @property {boolean} waits the entries are waits: the weight is the duration, and the leaf frame is the cause
 * @property {boolean} estimated
 * @property {{time: Float64Array, weight: Float64Array, thread: Uint32Array, stack: Uint32Array}}
 *           entries
 *
 * @typedef {{time: Float64Array, length: Float64Array, thread: Uint32Array, name: Uint32Array,
 *            cut: Uint32Array, arguments: Uint32Array}} Tasks in order of time, and the outer
 *          before the inner. The arguments are the number of a text plus 1, or 0.
 *
 * @typedef {object} Result
 * @property {any} summary as from -report summary -format json
 * @property {string} sampler
 * @property {number} begin
 * @property {number} end
 * @property {Thread[]} threads
 * @property {Series[]} series
 * @property {Tasks} [tasks]
 *
 * @typedef {{problem?: string, path: string, modified: number, lines?: string[], rebuilt: boolean}} Source
 * @typedef {{by: 'time' | 'share', basis: 'total' | 'per-second', reason: string}} Comparison
 *
 * @typedef {object} Data
 * @property {Result[]} results one; or two to compare, the baseline first
 * @property {Comparison} [comparison] of two
 * @property {string[]} texts
 * @property {string[]} conditions of -filter
 * @property {Record<number, Source>} sources by the text of their path
 * @property {{kind: Uint32Array, name: Uint32Array, module: Uint32Array}} functions
 * @property {{function: Uint32Array, file: Uint32Array, line: Uint32Array, place: Uint32Array,
 *             inlined: Uint32Array}} frames those of one file and line have the same place
 * @property {{caller: Uint32Array, frame: Uint32Array}} stacks 0 is the root; callers come first
 */

/** The pseudo-function for CPU time that no sample covers. Its entries lie among those of real samples. */
export const NOT_SAMPLED = '[not sampled]';

const WIDE_COLUMNS = ['time', 'weight', 'length'];

/** @param {string} base64 */
async function inflate(base64) {
	const text = atob(base64);
	const packed = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		packed[i] = text.charCodeAt(i);
	const inflater = new DecompressionStream('deflate');
	const writer = inflater.writable.getWriter();
	const [bytes] = await Promise.all([new Response(inflater.readable).arrayBuffer(),
		writer.write(packed), writer.close()]);

	return new Uint8Array(bytes);
}

/**
 * @param {Uint8Array} bytes
 * @param {{at: number, count: number, steps: boolean}} column
 * @param {Float64Array | Uint32Array} values
 */
function decodeColumn(bytes, { at, count, steps }, values) {
	for (let i = 0, last = 0; i < count; i++) {
		const first = bytes[at++];
		let half = (first & 127) >> 1;

		for (let byte = first, scale = 64; byte & 128; scale *= 128) {
			byte = bytes[at++];
			half += (byte & 127) * scale;
		}
		if (steps)
			last += first & 1 ? -half - 1 : half;
		values[i] = steps ? last : 2 * half + (first & 1);
	}
	return values;
}

/** @param {Uint8Array} bytes @param {Record<string, any>} table */
function decodeTable(bytes, table) {
	for (const [name, column] of Object.entries(table)) {
		const values = WIDE_COLUMNS.includes(name) ? new Float64Array(column.count) :
			new Uint32Array(column.count);

		table[name] = decodeColumn(bytes, column, values);
	}
}

/**
 * Returns the JSON head or the packed columns: from the HTML in `page` if that is given, or else from this document.
 * The text is then kept in a meta element, so that a copy which the browser saves opens too.
 * @param {string} id @param {string} [page]
 */
function takePart(id, page) {
	const own = byId(id);
	const start = page ? page.indexOf('>', page.lastIndexOf(` id="${id}" type=`)) + 1 : 0;
	const text = page?.slice(start, page.indexOf('<', start)) ??
		(own instanceof HTMLMetaElement ? own.content : own?.textContent);

	if (!text)
		throw new Error('its data is missing');
	own?.remove();
	document.head.append(element('meta', { id, content: text }));
	return text;
}

/** @param {string} [page] as the server gave it @returns {Promise<Data>} */
export async function loadData(page) {
	/** @type {Data} */
	const data = JSON.parse(takePart('head', page));
	const bytes = await inflate(takePart('columns', page));

	for (const table of [data.functions, data.frames, data.stacks])
		decodeTable(bytes, table);
	for (const result of data.results) {
		result.series.forEach((series) => decodeTable(bytes, series.entries));
		decodeTable(bytes, result.tasks ?? {});
	}
	return data;
}

/** @param {Data} data @param {number} func */
export function nameOf(data, func) {
	return data.texts[data.functions.name[func]];
}

/**
 * The text of the Module column: a function's module, or "container" or "process" for a grouping frame.
 * @param {Data} data @param {number} func
 */
export function placeOf(data, func) {
	const kind = data.functions.kind[func];

	if (kind >= KIND.CONTAINER)
		return !func ? '' : kind === KIND.CONTAINER ? 'container' : 'process';
	return data.texts[data.functions.module[func]];
}

/**
 * The first index whose value is not below `value`.
 * @param {ArrayLike<number>} sorted @param {number} value
 */
export function lowerBound(sorted, value) {
	let [low, high] = [0, sorted.length];

	while (low < high) {
		const middle = (low + high) >>> 1;

		if (sorted[middle] < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/**
 * Memoizes the latest call of `compute`. Arguments are compared by identity.
 * @template {unknown[]} Arguments
 * @template Answer
 * @param {(...given: Arguments) => Answer} compute
 * @returns {(...given: Arguments) => Answer}
 */
export function remember(compute) {
	/** @type {{given: Arguments, answer: Answer} | undefined} */
	let last;

	return (...given) => {
		if (!last?.given.every((value, i) => value === given[i]))
			last = { given, answer: compute(...given) };
		return last.answer;
	};
}
