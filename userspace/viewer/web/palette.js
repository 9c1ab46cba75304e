// SPDX-License-Identifier: GPL-2.0-only
// The colours of what is drawn on canvases. The rest are in common.css.
import { KIND } from './data.js';
import { state } from './state.js';

export const PREFERS_DARK = matchMedia('(prefers-color-scheme: dark)');

/** Cached, since a media query for each box that is drawn would be slow. */
let darkTheme = false;

export function isDark() {
	return darkTheme;
}

export function applyTheme() {
	darkTheme = state.theme ? state.theme === 'dark' : PREFERS_DARK.matches;
	document.documentElement.style.colorScheme = darkTheme ? 'dark' : 'light';
}

/** @param {number} hue @param {number} saturation @param {number} light @param {number} dark */
function shade(hue, saturation, light, dark) {
	return isDark() ? `hsl(${hue} ${saturation * 0.68}% ${dark}%)` :
		`hsl(${hue} ${saturation}% ${light}%)`;
}

export const COLOURS = {
	text: () => shade(220, 20, 13, 93),
	faintText: () => shade(220, 10, 40, 66),
	rule: () => shade(220, 14, 82, 30),
	dimmed: () => shade(220, 14, 92, 20),
	match: () => shade(305, 85, 78, 42),
	mark: () => shade(335, 80, 45, 68),
	container: () => shade(217, 80, 56, 58),
	thread: () => shade(205, 70, 66, 46),
};

/** Hue and saturation. */
const KIND_TONES = {
	[KIND.USER]: [32, 92],
	[KIND.KERNEL]: [200, 68],
	[KIND.GENERATED]: [125, 48],
	[KIND.LABEL]: [220, 8],
	[KIND.CONTAINER]: [250, 55],
	[KIND.PROCESS]: [250, 25],
};

/** Hashes a name to a number from -1 to 1. @param {string} name */
function scatter(name) {
	let hash = name.length;

	for (let i = 0; i < Math.min(name.length, 48); i++)
		hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1);
	return hash / 2 ** 31;
}

/**
 * The shades are rounded to a few, because a canvas caches the colours that it has parsed.
 * @param {number} kind @param {string} name
 */
export function functionColour(kind, name) {
	const [hue, saturation] = KIND_TONES[kind];
	const offset = name && kind < KIND.LABEL ? Math.round(scatter(name) * 8) / 8 : 0;

	return shade(hue + 13 * offset, saturation, (kind < KIND.LABEL ? 75 : 85) - 2 * offset, 33);
}

/** @param {string} name */
export function taskColour(name) {
	return shade(160 + 110 * scatter(name), 55, 78, 34);
}

/** Red for more and blue for less. @param {{size: number, noise: boolean}} change */
export function changeColour({ size, noise }) {
	const strength = Math.min(2 * Math.sqrt(Math.abs(size)), 1);

	return noise ? shade(220, 10, 87, 27) :
		shade(size > 0 ? 4 : 214, 90, 88 - 20 * strength, 27 + 17 * strength);
}

/** Waiting for a CPU is in warm colours. @type {Record<string, number | undefined>} */
const CAUSE_HUES = {
	'[run-queue]': 36, '[quota]': 0, '[futex]': 285, '[io]': 165, '[disk]': 80, '[kernel]': 325,
	'[child]': 245,
};

/** @param {string} cause */
export function causeColour(cause) {
	const hue = CAUSE_HUES[cause];

	return hue === undefined ? shade(220, 8, cause === '[sleep]' ? 62 : 80, cause === '[sleep]' ? 56 : 36) :
		shade(hue, 72, 50, 56);
}
