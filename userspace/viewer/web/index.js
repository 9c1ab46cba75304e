// SPDX-License-Identifier: GPL-2.0-only
// The first page of -serve: the results in its folder, and the collection that is running.
import { button, byId, element, fieldById, fill, refill } from './dom.js';
import { formatPlural } from './format.js';
import { askServer, connect, downloadLink, viewAddress } from './server.js';

/**
 * @typedef {{name: string, started: number, analysis: string, target: string, sampler: string,
 *            problem?: string}} Listed
 * @typedef {{folder: string, results: Listed[], more: number, running: string | null,
 *            problem: string | null}} Status
 */

const POLL_INTERVAL = 1500;
const WHOLE_SYSTEM = 'analyze-system';

/** The names of the results that are ticked. */
const ticked = new Set();
let lastAnswer = '';
/** Whether the later result of the pair is the baseline. */
let isSwapped = false;

/** @param {string} id @param {unknown} problem */
function showProblem(id, problem) {
	fill(byId(id), [problem instanceof Error ? problem.message : String(problem ?? '')]);
}

/** Links to the comparison of two ticked results, by default earlier first. @param {Status} status */
function showComparison(status) {
	const listed = status.results.map(({ name }) => name).filter((name) => ticked.has(name));
	const pair = isSwapped ? listed : listed.reverse();
	const swap = () => {
		isSwapped = !isSwapped;
		showComparison(status);
	};

	refill(byId('compare'), pair.length !== 2 ? [status.results.length > 1 && 'Tick two results to compare them.'] : [
		element('a', { href: viewAddress(pair) }, `Compare ${pair.join(' → ')}`),
		button('Swap', swap, { 'title': 'Swap before and after', 'data-key': 'swap' }),
	]);
}

/** @param {Status} status @param {Listed} result */
function resultRow(status, { name, started, analysis, target, sampler, problem }) {
	const tick = element('input',
		{ 'type': 'checkbox', 'checked': ticked.has(name), 'aria-label': `Compare ${name}`, 'data-key': name });
	const link = element('a', { 'href': viewAddress([name]), 'data-key': `open ${name}` }, name);
	const save = !problem && downloadLink([name], (error) => showProblem('refusal', error));
	const date = started ? new Date(started * 1000).toISOString().replace('T', ' ').slice(0, -5) : '';

	tick.addEventListener('change', () => {
		ticked[tick.checked ? 'add' : 'delete'](name);
		isSwapped = false;
		showComparison(status);
	});
	return element('tr', {}, ...[tick, link, name === status.running ? 'collecting…' : date, analysis,
		problem ?? target, sampler, save].map((cell) => element('td', {}, cell)));
}

/** @param {Status} status */
function showStatus(status) {
	const { folder, more, problem, results, running } = status;

	fill(byId('subtitle'), [folder]);
	refill(byId('results'), results.map((result) => resultRow(status, result)));
	fill(byId('count'), [formatPlural(results.length, 'result'), more > 0 && `, and ${more} older ones`]);
	byId('start').toggleAttribute('disabled', running !== null);
	refill(byId('running'), running === null ? [] : [`Collecting into ${running} `,
		button('Stop', () => order('/api/stop', []), { 'data-key': 'stop' })]);
	showProblem('failure', problem);
	showComparison(status);
}

async function refresh() {
	try {
		const answer = await askServer('GET', '/api/results');

		if (answer !== lastAnswer)
			showStatus(JSON.parse(answer));
		lastAnswer = answer;
	} catch (error) {
		lastAnswer = '';
		showProblem('failure', error);
	}
}

/** @param {string} path @param {string[][]} parameters */
async function order(path, parameters) {
	showProblem('refusal', '');
	await askServer('POST', `${path}?${new URLSearchParams(parameters)}`)
		.catch((error) => showProblem('refusal', error));
	await refresh();
}

function chosenKind() {
	return /** @type {HTMLSelectElement} */ (byId('kind')).selectedOptions[0];
}

function showExample() {
	fieldById('target').placeholder = chosenKind().dataset.example ?? '';
}

/**
 * After Back, the browser restores the form's fields without firing an event. So the script keeps no copy of them:
 * it reads them here, and the style sheet decides which of them are visible.
 */
function startCollection() {
	const kind = chosenKind(), duration = fieldById('duration').value.trim();
	const target = kind.value === WHOLE_SYSTEM ? 'true' : fieldById('target').value.trim();

	if (!target) {
		showProblem('refusal', `"${kind.text}" needs a value; fill it in, or choose the whole system`);
		fieldById('target').focus();
		return;
	}
	order('/api/start', [['collect', fieldById('analysis').value], [kind.value, target],
		...duration ? [['duration', duration]] : []]);
}

async function watchServer() {
	byId('kind').addEventListener('change', showExample);
	addEventListener('pageshow', () => setTimeout(showExample));
	await connect();
	for (;;) {
		await refresh();
		await new Promise((resolve) => {
			setTimeout(resolve, POLL_INTERVAL);
		});
	}
}

byId('collect').addEventListener('submit', (event) => {
	event.preventDefault();
	startCollection();
});
if (location.protocol === 'file:')
	showProblem('failure', 'This saved list holds no results. Under runsa -serve, each has a Download link.');
else
	await watchServer();
