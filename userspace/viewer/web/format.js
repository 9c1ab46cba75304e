// SPDX-License-Identifier: GPL-2.0-only
// Formats numbers as the reports do, whatever the locale.

export const SECOND = 1e9;

const GROUPED = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/** @param {number} count */
export function formatCount(count) {
	return GROUPED.format(count);
}

/** @param {number} count @param {string} noun */
export function formatPlural(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} seconds */
export function formatSeconds(seconds) {
	if (seconds === 0 || seconds >= 0.9995)
		return `${seconds.toFixed(seconds < 100 ? 3 : 1)} s`;
	return seconds >= 0.0005 ? `${(seconds * 1e3).toFixed(1)} ms` :
		`${(seconds * 1e6).toFixed(1)} µs`;
}

/**
 * A percentage. A share that would only round to 0.0% or 100.0% is shown as <0.1% or >99.9%.
 * @param {number} part @param {number} whole
 */
export function formatShare(part, whole) {
	const text = (100 * part / whole).toFixed(1);

	if (!whole)
		return '–';
	if (text === '0.0' && part > 0)
		return '<0.1%';
	return text === '100.0' && part < whole ? '>99.9%' : `${text}%`;
}

/**
 * Nanoseconds as seconds, exactly, as -time-filter takes them.
 * @param {number} time
 */
export function formatTime(time) {
	return (time / SECOND).toFixed(9).replace(/\.?0*$/, '');
}

/**
 * A weight of a series, in its unit.
 * @param {{perSecond: number, estimated: boolean}} series @param {number} weight
 */
export function formatWeight(series, weight) {
	const text = series.perSecond ? formatSeconds(weight / series.perSecond) : formatCount(weight);

	return series.estimated ? `~${text}` : text;
}
