// SPDX-License-Identifier: GPL-2.0-only
// Comparing two results by time, in the page that -export html writes.
import assert from 'node:assert/strict';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { after, afterEach, test } from 'node:test';
import { Tab, enterScratch, exportPage, launch, report } from './browser.js';
import { LINES, Recording, buildProgram } from './recording.js';

const ENDED = 'the command ended';
const FLAME = '.flame canvas';
const SECOND_ROW = 21;
const [MONDAY, TUESDAY, WEDNESDAY] = [0, 1, 2].map((day) => Date.UTC(2024, 0, 1 + day));

enterScratch();
const FUNCTIONS = ['render', 'decode', 'store'];
const program = buildProgram('app', FUNCTIONS, () => '/src/app.c');
const browser = await launch();
const tab = await Tab.create(browser);

after(() => browser.close());
afterEach(() => tab.assertNoTrouble());

/** Each function runs for its milliseconds, one after the other, and then comes the pause. */
function record(name, times, { reason = ENDED, pause = 0, build = program, date } = {}) {
	const job = new Recording(build, { date }), thread = job.thread(null, 1, 1, 'app');
	let now = 0;

	times.forEach((time, i) => job.burn(thread, now, now += time, job.stack(FUNCTIONS[i])));
	if (pause)
		job.pause(now, now + pause);
	return job.write(name, now + pause, 0, reason);
}

function compare(before, later, state, ...options) {
	return tab.open(exportPage('change.html', '-r', before, '-r', later, ...options), state);
}

async function selfCells() {
	return (await tab.cells()).map((cells) => cells.slice(3, 7).join('|'));
}

record('base', [500, 300, 200]);

test('a function with 95% of the time that doubles comes first, and is red', async () => {
	await compare(record('once', [380, 20]), record('twice', [760, 20]));
	assert.equal(await tab.text('#basis'), 'total CPU time, as both commands ran to their end');
	assert.equal(await tab.text('#in-all'), '400.0 ms before, 780.0 ms after: +380.0 ms (+95%)');
	assert.equal((await tab.card('Functions'))[0], 'render |380.0 ms 95.0%|760.0 ms 97.4%|+380.0 ms (+100%)');
	await tab.press('2');
	assert.deepEqual((await tab.hover(FLAME, 0.5, SECOND_ROW)).slice(0, 3),
		['render', '380.0 ms (95.0%) before, 760.0 ms (97.4%) after', 'Change +380.0 ms (+100%)']);
	const [red, , blue] = await tab.pixel(FLAME, 0.5, SECOND_ROW);

	assert.ok(red > blue + 50);
});

test('a faster function makes no other slower, unless shares are asked for', async () => {
	await compare('base', record('faster', [100, 310, 195]), { view: 'bottom-up' });
	assert.deepEqual(await selfCells(), ['500.0 ms 50.0%|100.0 ms 16.5%|−400.0 ms (−80%)|render',
		'300.0 ms 30.0%|310.0 ms 51.2%|+10.0 ms (noise)|decode',
		'200.0 ms 20.0%|195.0 ms 32.2%|−5.0 ms (noise)|store']);
	await tab.page.selectOption('#by', 'share');
	assert.equal((await selfCells())[1], '30.0%|51.2%|+21.2|decode');
	assert.equal(await tab.text('#basis'), 'shares of CPU time');
});

test('a small change that is real comes before a large one that is noise', async () => {
	await compare(record('large', [2000, 0]), record('small', [2100, 50]), { view: 'bottom-up' });
	assert.deepEqual(await tab.texts('.rows .name'), ['decode', 'render']);
});

test('a range, or a result that is not of a whole command, is compared by the sampled second', async () => {
	await compare('base', 'faster', { range: '0.4:0.8', view: 'bottom-up', search: 'store' });
	assert.equal(await tab.text('#basis'), 'CPU time for each second, as a range is chosen');
	assert.deepEqual(await selfCells(), ['0.000 s/s 0.0%|951.2 ms/s 95.1%|+951.2 ms/s (new)|store']);
	await tab.go({ range: '0.7:0.8' });
	assert.equal(await tab.text('#in-all'), '1.000 s/s before, – after: –');
	await compare('base', record('paused', [1000, 600, 400], { pause: 3000 }));
	assert.equal(await tab.text('#basis'), "CPU time for each second, as 'paused' was paused");
	assert.equal(await tab.text('#in-all'), '1.000 s/s before, 1.000 s/s after: +0.000 s/s (noise)');
});

test('noise ends where the reports say that it does', async () => {
	for (const [by, reason, inside] of [['time', ENDED, 610], ['time', 'Ctrl-C', 766], ['share', ENDED, 645]]) {
		const verdicts = [];

		for (const time of [inside, inside + 8]) {
			const other = record(`near${time}`, [time, 300, 200], { reason });
			const { rows } = report('hotspots', 'base', '-r', other, '-compare-by', by);

			await compare('base', other, { view: 'bottom-up', search: 'render' }, '-compare-by', by);
			verdicts.push(rows.find((row) => row.function === 'render').noise, /noise/.test(await selfCells()));
		}
		assert.deepEqual(verdicts, [true, true, false, false], `${by}, ${reason}`);
	}
});

test('a source file has the figures of its own build only', async () => {
	const moved = ['added', ...FUNCTIONS];
	const lines = async () => (await tab.cells()).filter(([total]) => total).map((cells) => cells.slice(-3).join('|'));
	const show = (...pair) => compare(...pair, { view: 'source' }, '-source-search-dir', 'offered');
	const ofNew = ['500|11|render', '300|21|decode'], ofOld = ['500|1|', '300|11|'];

	mkdirSync('offered');
	writeFileSync('offered/app.c', moved.map((name) => `${name}\n`.repeat(LINES)).join(''));
	utimesSync('offered/app.c', TUESDAY / 1000, TUESDAY / 1000);
	record('old', [500, 300], { date: MONDAY });
	const build = buildProgram('rebuilt', moved, () => '/src/app.c');

	await show('old', record('new', [500, 300], { build, date: WEDNESDAY }));
	assert.deepEqual(await lines(), ofNew);
	assert.deepEqual(await tab.texts('.rows .more, .rows .less'), []);
	assert.match(await tab.text('.source .note'), /same build.*figures of new alone/);
	await tab.page.selectOption('#side', 'before');
	assert.deepEqual(await lines(), ofOld);
	await show('new', 'old');
	assert.deepEqual(await lines(), ofOld);
	await tab.page.selectOption('#side', 'before');
	assert.deepEqual(await lines(), ofNew);
	await show('new', record('again', [1000, 300], { build, date: WEDNESDAY }));
	assert.deepEqual(await lines(), ['+500.0 ms (+100%)|11|render', '+0.000 s (noise)|21|decode']);
	const rows = (before, later) => report('hotspots', before, '-r', later, '-group-by', 'source-line').rows
		.map((row) => `${row.source_line} ${row.difference}`);

	assert.deepEqual([rows('old', 'new'), rows('new', 'again')], [['app.c:* 0'], ['app.c:11 0.5', 'app.c:21 0']]);
});

test('time that was not sampled is time, and no samples', async () => {
	const job = new Recording(program), thread = job.thread(null, 1, 1, 'app');

	job.burn(thread, 0, 300, job.stack('render'));
	job.account(thread, 0, 1000, 1000);
	await tab.open(exportPage('gap.html', '-r', job.write('gap', 1000)), { view: 'bottom-up' });
	assert.equal(await tab.text('#selected'), '1.000 s in 300 samples');
	assert.deepEqual((await tab.cells()).map((cells) => cells.slice(3, 6).join('|')),
		['700.0 ms||[not sampled]', '300.0 ms|300|render']);
});
