// SPDX-License-Identifier: GPL-2.0-only
// Shows the facts of -report summary as cards.
import { element } from './dom.js';
import { formatCount, formatPlural, formatSeconds, formatShare } from './format.js';

/**
 * @import { Result } from './data.js'
 * @import { Child } from './dom.js'
 */

const MAX_FACTS = 20;

/**
 * A titled table, or nothing if it has no rows.
 * @param {string} title @param {Child[][]} rows @param {string} kind
 */
export function listCard(title, rows, kind = 'facts') {
	const lines = rows.slice(0, MAX_FACTS).map(([first, ...rest]) => element('tr', {},
		element('th', { scope: 'row' }, first), ...rest.map((cell) => element('td', {}, cell))));

	return rows.length > 0 && element('section', { 'class': `card ${kind}`, 'aria-label': title },
		element('h3', {}, title), element('table', {}, ...lines),
		rows.length > MAX_FACTS && element('p', { class: 'faint' }, `and ${rows.length - MAX_FACTS} more`));
}

/** @param {Result} result */
function runFacts({ sampler, summary }) {
	const { machine } = summary;

	return [
		['Target', summary.target],
		['Analysis', summary.analysis],
		['Sampler', sampler],
		['Machine', `${machine.host}, Linux ${machine.kernel}`],
		['Processor', `${machine.processor}, ${formatPlural(machine.cpus, 'CPU')}`],
		['Started', summary.started],
		['Paused', summary.paused_time > 0 && formatSeconds(summary.paused_time)],
		['Stopped', summary.end_reason],
	].filter(([, text]) => text);
}

/** @param {Result} result */
function sampleFacts({ summary }) {
	const { samples, stacks } = summary;

	return [
		['Samples', ['taken', 'stored', 'lost', 'filtered']
			.map((key) => `${formatCount(samples[key])} ${key}`).join(', ')],
		['Named', formatShare(summary.named_samples, summary.selected_samples)],
		['Whole stacks', stacks.samples > 0 && formatShare(stacks.whole, stacks.samples)],
		['CPU use', summary.cpu_use !== null && `${summary.cpu_use.toFixed(1)}% of one CPU`],
		['CPI', summary.cpi?.toFixed(3)],
		...summary.events.map((/** @type {any} */ event) => [event.name, !event.counted ? 'not counted' :
			`${event.estimated ? '~' : ''}${formatCount(event.total)}, ` +
			`in ${formatPlural(event.samples, 'sample')}`]),
	].filter(([, text]) => text);
}

/** @param {Result} result */
export function factCards(result) {
	/** @type {Record<string, any[]>} */
	const { marks, quotas, unnamed_modules: unnamed } = result.summary;

	return [
		listCard(result.summary.result, runFacts(result)),
		listCard('Samples', sampleFacts(result)),
		listCard('Marks', marks.map(({ time, text }) => [`${time.toFixed(3)} s`, text])),
		listCard('CPU quotas', quotas.map((quota) => [quota.container ?? quota.cgroup,
			`throttled in ${formatCount(quota.throttled_periods)} of ` +
			`${formatPlural(quota.periods, 'period')}, for ${formatSeconds(quota.throttled_time)}`])),
		listCard('Stacks that are not whole', Object.entries(result.summary.stacks.endings).map(
			([name, { samples, cause, remedy }]) => [name,
				`${formatPlural(samples, 'sample')}: ${cause}${remedy ? `; ${remedy}` : ''}`])),
		listCard('Code without names', unnamed.map(({ module, unnamed_samples: samples, reason }) =>
			[module, formatPlural(samples, 'sample') + (reason ? `: ${reason}` : '')])),
	];
}
