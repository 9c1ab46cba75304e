// SPDX-License-Identifier: GPL-2.0-only
// The controls that every view shares, and the warnings.
import { button, byId, element, fieldById, fill, refill } from './dom.js';
import { formatPlural, formatWeight } from './format.js';
import { isDark } from './palette.js';
import { downloadLink, viewAddress } from './server.js';
import { change, parseSpan, spellSpan, state } from './state.js';

/**
 * @import { Basis } from './change.js'
 * @import { Data } from './data.js'
 * @import { Scene } from './scene.js'
 * @import { State } from './state.js'
 */

const OPEN_WARNINGS = 2;

/** @param {Data} data */
function showWarnings({ results }) {
	const warnings = results.flatMap(({ summary }) => summary.warnings.map(
		(/** @type {string} */ text) => results.length > 1 ? `${summary.result}: ${text}` : text));
	const box = /** @type {HTMLDetailsElement} */ (byId('warnings'));

	box.hidden = !warnings.length;
	box.open = warnings.length <= OPEN_WARNINGS;
	fill(box, [element('summary', {}, formatPlural(warnings.length, 'warning')),
		element('ul', {}, ...warnings.map((text) => element('li', {}, text)))]);
}

/** @param {Data} data */
function showTitle({ conditions, results }) {
	const title = results.map(({ summary }) => summary.result).join(' → ');
	const { summary } = results[results.length - 1];
	const samplers = new Set(results.map((result) => result.summary.sampler));

	document.title = `${title} – runsa`;
	fill(byId('title'), [title]);
	fill(byId('subtitle'), [[`${[...samplers].join(' and ')} sampler`,
		conditions.length && `only ${conditions.join(', ')}`, summary.target].filter(Boolean).join(' · ')]);
}

/** @param {string[]} names of the results, if a server gave them; a saved copy has none */
export function showServerLinks(names) {
	const refuse = (/** @type {Error} */ { message }) => fill(byId('problem'), [message]);
	const swap = element('a', { href: viewAddress([...names].reverse()), title: 'Swap before and after' }, 'Swap');

	// The swapped comparison opens in the same view, but without frame and stack numbers, which differ there.
	swap.addEventListener('click', () => {
		swap.hash = location.hash.replace(/\b(zoom|source)=\d+&?/g, '');
	});
	if (names.length)
		byId('home').setAttribute('href', '/');
	else
		byId('home').removeAttribute('href');
	fill(byId('links'), [names.length > 1 && swap, names.length > 0 && downloadLink(names, refuse)]);
}

/** @param {string} id @param {(field: HTMLInputElement) => void} action */
function onField(id, action, type = 'change') {
	fieldById(id).addEventListener(type, () => action(fieldById(id)));
}

/** @param {Scene} scene */
export function setUpToolbar({ compares, data, measures, whole }) {
	showTitle(data);
	showWarnings(data);
	fill(byId('measure'), measures.map(({ title }) => element('option', { value: title }, title)));
	byId('side-label').hidden = byId('comparison').hidden = !compares;
	byId('idle-label').hidden = !data.results.some(({ threads }) => threads.some(({ idle }) => idle));
	byId('inlined-label').hidden = !data.frames.inlined.includes(1);
	onField('measure', ({ value }) => change({ measure: value }));
	onField('side', ({ value }) => change({ side: value }));
	onField('by', ({ value }) => change({ by: value }));
	onField('search', ({ value }) => change({ search: value }, Boolean(state.search)), 'input');
	onField('inlined', ({ checked }) => change({ inlined: checked ? '' : 'hide' }));
	onField('idle', ({ checked }) => change({ idle: checked ? '' : 'hide' }));
	onField('groups', ({ checked }) => change({ groups: checked ? 'show' : 'hide' }));
	onField('range', (field) => {
		const span = parseSpan(field.value, whole);

		field.setCustomValidity(span || !field.value ? '' :
			`Give BEGIN:END in seconds, within ${spellSpan(whole)}.`);
		if (field.reportValidity())
			change({ range: span ? spellSpan(span) : '' });
	});
	byId('theme').addEventListener('click', () => change({ theme: isDark() ? 'light' : 'dark' }, true));
}

/** @param {string} text @param {Partial<State>} undo */
function chip(text, undo) {
	return button(element('span', {}, text), () => change(undo),
		{ 'class': 'chip', 'title': 'Remove this filter', 'data-key': text });
}

/** @param {Basis} basis */
function showBasis(basis) {
	const whole = basis.changeOf(basis.totals);
	const [before, after] = whole.values.map((value) => basis.format(value));

	fieldById('by').value = basis.kind === 'share' ? 'share' : 'time';
	fill(byId('basis'), [basis.description]);
	fill(byId('in-all'), [basis.kind !== 'share' && `${before} before, ${after} after: ${basis.formatChange(whole)}`]);
}

/** @param {Scene} scene */
export function showToolbar({ basis, grouped, noun, range, series, shown, whole }) {
	if (basis)
		showBasis(basis);
	fieldById('measure').value = series.title;
	fieldById('side').value = state.side === 'before' ? 'before' : '';
	fieldById('search').value = state.search;
	fieldById('range').value = range ? spellSpan(range) : '';
	fieldById('range').placeholder = spellSpan(whole).replace(/(\.\d{3})\d+/g, '$1');
	fieldById('inlined').checked = state.inlined !== 'hide';
	fieldById('idle').checked = state.idle !== 'hide';
	fieldById('groups').checked = grouped;
	refill(byId('filters'), [
		state.container && chip(state.container, { container: '', pid: '', tid: '' }),
		state.pid && chip(`pid ${state.pid}`, { pid: '', tid: '' }),
		state.tid && chip(`tid ${state.tid}`, { tid: '' }),
		range && chip(`${spellSpan(range).replace(':', ' to ')} s`, { range: '' }),
	]);
	fill(byId('selected'),
		[`${formatWeight(series, shown.weight)} in ${formatPlural(shown.samples, noun)}`]);
}
