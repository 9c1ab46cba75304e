// SPDX-License-Identifier: GPL-2.0-only
// Computes how a figure differs between two results, and whether sampling noise could explain that. The reports
// do the same, and the reasoning is with their code, in query/basis.c and query/change.c.
import { SECOND, formatCount, formatSeconds, formatShare } from './format.js';

/**
 * @import { Comparison, Result } from './data.js'
 * @import { Span } from './state.js'
 * @import { Cost, Totals } from './totals.js'
 *
 * @typedef {object} Change in the unit of its basis; NaN where a side has no value
 * @property {number[]} values before and after
 * @property {number} difference
 * @property {number} size the difference as a part of the larger result, from -1 to 1
 * @property {boolean} noise
 */

const STANDARD_ERRORS = 3;
const RUN_VARIATION = 0.02;

/** @param {Cost} part @param {Cost} whole */
export function shareOf(part, whole) {
	return whole.weight ? part.weight / whole.weight : 0;
}

/** The seconds of a range in which a result was sampling. @param {Result} result @param {Span} range */
function sampledSeconds({ begin, end, summary }, range) {
	const [from, to] = [Math.max(begin, range.begin) / SECOND, Math.min(end, range.end) / SECOND];
	const overlap = (/** @type {Span} */ span) => Math.max(Math.min(span.end, to) - Math.max(span.begin, from), 0);

	return summary.pauses.reduce((/** @type {number} */ rest, /** @type {Span} */ pause) => rest - overlap(pause),
		to - from);
}

/** How two selections are made comparable: as totals, per second of sampling, or as shares. */
export class Basis {
	/**
	 * @param {Comparison} comparison @param {Result[]} results @param {Totals[]} totals
	 * @param {Span | null} range @param {boolean} byShare
	 */
	constructor(comparison, results, totals, range, byShare) {
		const isCut = comparison.basis === 'total' && range &&
			results.some(({ begin, end }) => range.begin > begin || range.end < end);

		this.totals = totals;
		this.kind = byShare ? 'share' : isCut ? 'per-second' : comparison.basis;
		this.reason = isCut ? 'a range is chosen' : comparison.reason;
		/** The weight that makes a value of 1 on each side, or NaN. */
		this.units = totals.map(({ series, weight }, side) => {
			const seconds = this.kind === 'per-second' ? sampledSeconds(results[side], range ?? results[side]) : 1;

			return byShare ? weight || NaN : (series.perSecond || 1) * (seconds > 1e-9 ? seconds : NaN);
		});
		this.larger = Math.max(...totals.map(({ weight }, side) => weight / this.units[side]));
	}

	/** What is compared, and why. */
	get description() {
		const { title } = this.totals[0].series;

		if (this.kind === 'share')
			return `shares of ${title}`;
		return `${this.kind === 'total' ? `total ${title}` : `${title} for each second`}, as ${this.reason}`;
	}

	/** @param {Cost} part @param {number} side @param {number[]} values */
	#variance({ weight, count }, side, values) {
		const whole = this.totals[side];
		const share = (count + 1) / (whole.count + 2);
		const step = (count ? weight / count : whole.series.period) / this.units[side];

		return this.kind === 'share' ? share * (1 - share) / (whole.count + 2) :
			step * (values[1 - side] + step) + (RUN_VARIATION * values[side]) ** 2;
	}

	/** @param {Cost[]} parts before and after @returns {Change} */
	changeOf(parts) {
		const values = [parts[0].weight / this.units[0], parts[1].weight / this.units[1]];
		const difference = values[1] - values[0];
		const error = Math.sqrt(this.#variance(parts[0], 0, values) + this.#variance(parts[1], 1, values));

		return { values, difference, size: difference / this.larger || 0,
			noise: !(Math.abs(difference) > STANDARD_ERRORS * error) };
	}

	/** @param {number} value not negative */
	format(value) {
		const { perSecond } = this.totals[0].series;
		const mark = this.totals.some(({ series }) => series.estimated) ? '~' : '';

		if (Number.isNaN(value))
			return '–';
		if (this.kind === 'share')
			return formatShare(value, 1);
		return mark + (perSecond ? formatSeconds(value) : formatCount(value)) + (this.kind === 'total' ? '' : '/s');
	}

	/** "+1.500 s (+30%)", or for shares the percentage points. @param {Change} change */
	formatChange({ values: [before], difference, noise }) {
		const sign = difference < 0 ? '−' : '+', amount = Math.abs(difference);
		const relative = before ? `${sign}${formatCount(100 * amount / before)}%` : 'new';

		if (Number.isNaN(difference))
			return '–';
		if (this.kind === 'share')
			return `${sign}${(100 * amount).toFixed(1)}${noise ? ' (noise)' : ''}`;
		return `${sign}${this.format(amount)} (${noise ? 'noise' : relative})`;
	}
}
