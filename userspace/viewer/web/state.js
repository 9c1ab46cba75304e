// SPDX-License-Identifier: GPL-2.0-only
// The state is all that the user has chosen. It lives in the URL's fragment, so a link or the back button
// restores it.
import { SECOND, formatTime } from './format.js';

/** Each value is "" by default. They come from the URL, so any of them may hold any text. */
const DEFAULT_STATE = {
	view: '',
	measure: '', // a series' title
	range: '', // BEGIN:END, in seconds
	window: '', // the part of the timeline that is shown
	container: '',
	pid: '',
	tid: '',
	search: '',
	zoom: '', // a stack's number
	source: '', // a frame's number
	sort: '',
	side: '', // "before", in a comparison
	by: '', // "time" or "share", likewise
	inlined: '', // "hide"
	groups: '', // "hide" or "show"
	idle: '', // "hide"
	theme: '', // "light" or "dark"
};

/**
 * @typedef {typeof DEFAULT_STATE} State
 * @typedef {{begin: number, end: number}} Span
 */

/** @type {State} */
export const state = { ...DEFAULT_STATE };

const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(DEFAULT_STATE));

let onStateChange = () => {};

function readUrl() {
	const given = new URLSearchParams(location.hash.slice(1));

	for (const key of STATE_KEYS)
		state[key] = given.get(key) ?? '';
	onStateChange();
}

/** @param {() => void} listener is called now, and after each change */
export function watchState(listener) {
	onStateChange = listener;
	addEventListener('popstate', readUrl);
	readUrl();
}

/** @param {Partial<State>} changes @param {boolean} [minor] it adds no step to the history */
export function change(changes, minor = false) {
	if (STATE_KEYS.every((key) => (changes[key] ?? state[key]) === state[key]))
		return;
	Object.assign(state, changes);
	onStateChange();
	const chosen = new URLSearchParams(Object.entries(state).filter(([, value]) => value));

	history[minor ? 'replaceState' : 'pushState'](null, '',
		`#${String(chosen).replaceAll('%3A', ':')}`);
}

/**
 * The part of `whole` that BEGIN:END takes; or null, if it is no range or takes nothing.
 * @param {string} text @param {Span} whole
 */
export function parseSpan(text, whole) {
	const ends = /^(\d*\.?\d*):(\d*\.?\d*)$/.exec(text.trim());
	const begin = Math.max(Math.round(Number(ends?.[1]) * SECOND), whole.begin);
	const end = Math.min(ends?.[2] ? Math.round(Number(ends[2]) * SECOND) : Infinity, whole.end);

	return begin < end ? { begin, end } : null;
}

/** @param {Span} span */
export function spellSpan(span) {
	return `${formatTime(span.begin)}:${formatTime(span.end)}`;
}

/**
 * A number below `count`, or else 0.
 * @param {string} text @param {number} count
 */
export function parseIndex(text, count) {
	return /^\d+$/.test(text) && Number(text) < count ? Number(text) : 0;
}
