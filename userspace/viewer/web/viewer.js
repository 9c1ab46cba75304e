// SPDX-License-Identifier: GPL-2.0-only
// Starts the viewer, and redraws it whenever the state changes.
import { BottomUpView } from './bottom_up.js';
import { loadData } from './data.js';
import { button, byId, element, fieldById, fill, onKeys } from './dom.js';
import { FlameView } from './flame.js';
import { PREFERS_DARK, applyTheme } from './palette.js';
import { Scene } from './scene.js';
import { askServer, connect, viewAddress } from './server.js';
import { SourceView } from './source.js';
import { change, state, watchState } from './state.js';
import { SummaryView } from './summary.js';
import { Timeline } from './timeline.js';
import { setUpToolbar, showServerLinks, showToolbar } from './toolbar.js';
import { hideTooltip } from './tooltip.js';
import { TopDownView } from './top_down.js';

/**
 * @import { Data } from './data.js'
 * @typedef {{root: HTMLElement, show: (scene: Scene) => void}} View
 */

/** @type {{name: string, title: string, make: (scene: Scene) => View, view?: View}[]} */
const TABS = [
	{ name: '', title: 'Summary', make: () => new SummaryView() },
	{ name: 'flame', title: 'Flame graph', make: (scene) => new FlameView(scene) },
	{ name: 'bottom-up', title: 'Bottom-up', make: () => new BottomUpView() },
	{ name: 'top-down', title: 'Top-down', make: () => new TopDownView() },
	{ name: 'source', title: 'Source', make: () => new SourceView() },
];

function currentTab() {
	return TABS.find(({ name }) => name === state.view) ?? TABS[0];
}

/** Gives the keyboard to the current view: to its graph or table, if it has one. */
function focusView() {
	const root = currentTab().view?.root;

	/** @type {HTMLElement | undefined} */ (root?.querySelector('[tabindex]') ?? root)?.focus();
}

/** @param {Scene} scene */
function showView(scene) {
	const tab = currentTab(), panel = byId('panel');
	const view = tab.view ??= tab.make(scene);
	const isEmpty = tab !== TABS[0] && !(tab.name === 'flame' ? [scene.shown] : scene.totals)
		.some(({ weight }) => weight);
	const hadFocus = panel.contains(document.activeElement);

	[...byId('tabs').children].forEach((each, i) => {
		each.setAttribute('aria-selected', String(TABS[i] === tab));
		each.setAttribute('tabindex', TABS[i] === tab ? '0' : '-1');
	});
	if (isEmpty) {
		fill(panel, [element('p', { class: 'empty' }, `There are no ${scene.noun}s in this selection.`)]);
		return;
	}
	if (panel.firstChild !== view.root)
		fill(panel, [view.root]);
	view.show(scene);
	if (hadFocus && !panel.contains(document.activeElement))
		focusView();
}

/** @param {number} step */
function stepTab(step) {
	const index = (TABS.indexOf(currentTab()) + step + TABS.length) % TABS.length;

	change({ view: TABS[index].name });
	/** @type {HTMLElement} */ (byId('tabs').children[index]).focus();
}

/** What Esc does: clears the first of these settings that is set. */
function stepOut() {
	const key = /** @type {const} */ (['search', 'zoom', 'range', 'window', 'tid', 'pid', 'container'])
		.find((each) => state[each]);

	if (key)
		change({ [key]: '' });
}

function setUpKeys() {
	const help = /** @type {HTMLDialogElement} */ (byId('help'));

	fill(byId('tabs'), TABS.map(({ name, title }) =>
		button(title, () => change({ view: name }), { 'role': 'tab', 'aria-controls': 'panel' })));
	byId('show-help').addEventListener('click', () => help.showModal());
	onKeys(byId('tabs'), { ArrowLeft: () => stepTab(-1), ArrowRight: () => stepTab(1) });
	onKeys(byId('search'), {
		Enter: focusView,
		Escape: () => {
			change({ search: '' });
			focusView();
		},
	});
	onKeys(document, {
		...Object.fromEntries(TABS.map(({ name }, i) => [i + 1, () => {
			change({ view: name });
			focusView();
		}])),
		'/': () => fieldById('search').select(),
		'r': () => fieldById('range').select(),
		'z': () => change({ window: state.window === state.range ? '' : state.range }),
		'?': () => help.showModal(),
		'Escape': () => help.open ? help.close() : stepOut(),
	});
}

/** @param {Data} data */
function start(data) {
	/** @type {Timeline | undefined} */
	let timeline;
	let drawnSize = '';
	const size = () => [byId('panel').clientWidth, byId('panel').clientHeight].join();
	const redraw = () => {
		const scene = new Scene(data);

		applyTheme();
		if (!timeline)
			setUpToolbar(scene);
		timeline ??= new Timeline(scene, fit);
		showToolbar(scene);
		timeline.show(scene);
		showView(scene);
		drawnSize = size();
	};
	const fit = () => {
		if (size() !== drawnSize)
			redraw();
	};

	byId('viewer').hidden = false;
	setUpKeys();
	watchState(() => {
		hideTooltip();
		redraw();
	});
	PREFERS_DARK.addEventListener('change', redraw);
	new ResizeObserver(() => requestAnimationFrame(fit)).observe(byId('panel'));
}

/** Shows a text instead of the viewer. A copy that the browser saved has no loading notice to reuse. */
function showNotice(/** @type {string} */ text) {
	byId('loading')?.remove();
	byId('viewer').hidden = true;
	document.body.prepend(element('p', { id: 'loading', class: 'empty' }, text));
}

/** Under -serve, a browser gets the page without its data, and asks for that with the token. */
const isServed = !byId('head') && location.protocol === 'http:' && location.pathname === '/view';

try {
	if (isServed)
		await connect();
	const names = isServed ? new URLSearchParams(location.search).getAll('r') : [];

	start(await loadData(isServed ? await askServer('GET', viewAddress(names)) : undefined));
	showServerLinks(names);
	byId('loading')?.remove();
} catch (error) {
	const cause = error instanceof Error ? error.message.trim() : error;

	showNotice(isServed ? `This page cannot be shown: ${cause}.` :
		`This page cannot be shown (${cause}). If it was saved from runsa -serve, use the Download link there. ` +
		'If the file was cut short, export it again; otherwise use a current browser.');
}
