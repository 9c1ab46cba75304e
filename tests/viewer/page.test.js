// SPDX-License-Identifier: GPL-2.0-only
// The page that -export html writes, in Chromium.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { NATIVELY, RUNSA, Tab, enterScratch, exportPage, launch, report, runsa } from './browser.js';
import { Recording, buildProgram } from './recording.js';
import { buildShop, recordShop } from './shop.js';

const FLAME = '.flame canvas';
const flameRow = (depth) => 19 * depth + 2;

enterScratch();
const program = buildShop();
const { shop, threads } = recordShop(program, { analysis: 'threading', events: ['cycles', 'cache-misses'] });

shop.burn(threads.db, 500, 510, shop.stack('main:3 query:2'), 1, 5000);
shop.wait(threads.db, 100, 500, 'futex', shop.stack('main:3 lock:2'));
shop.wait(threads.cron, 100, 1000, 'sleep', shop.stack('main:4'));
shop.task(threads.web, 200, 300, 'decode', { depth: 1 });
shop.task(threads.web, 200, 700, 'request');
shop.task(threads.web, 800, 1000, 'shutdown', { cut: true });
shop.task(threads.web, 100, 100, 'queue length', { kind: 'counter' });
shop.mark(500, 'sorting starts');
const SHOP = exportPage('shop.html', '-r', shop.write('r000', 1000, 7), '-source-search-dir', 'offered');
const browser = await launch();
const tab = await Tab.create(browser);

after(() => browser.close());

function check(name, body) {
	test(name, async () => {
		await body();
		tab.assertNoTrouble();
	});
}

/** Each row's Total, Self samples and Function. */
async function tree() {
	return (await tab.cells()).map((cells) => `${cells[1]}|${cells[4]}|${cells[5]}`);
}

check('the page needs no other file, and begins with the summary and its warnings', async () => {
	await tab.open(SHOP);
	assert.deepEqual(tab.requests, [SHOP]);
	assert.deepEqual(await tab.texts('#warnings li'), report('summary', 'r000').warnings);
	assert.match(await tab.text('#warnings[open]'), /7 .*lost/);
	assert.match(await tab.text('#subtitle'), /^pmu sampler/);
	assert.equal(await tab.text('#selected'), '1.600 s in 1,600 samples');
	assert.deepEqual(await tab.card('Containers'),
		['web web:1|62.5%|1.000 s', 'db db:1|31.3%|500.0 ms', '[host] |6.3%|100.0 ms']);
	assert.equal((await tab.card('Functions'))[0], 'parse server|50.0%|800.0 ms');
	assert.equal((await tab.card('Source lines'))[0], 'shop.c:24 |37.5%|600.0 ms');
	assert.deepEqual(await tab.card('Marks'), ['0.500 s|sorting starts']);
	assert.match((await tab.card('Stacks that'))[0], /20 samples/);
});

check('three clicks lead from the summary to the guilty line', async () => {
	await tab.page.click('.ranking button[title=db]');
	assert.equal((await tab.card('Functions'))[0], 'sort server|60.0%|300.0 ms');
	await tab.page.click('.ranking button[title="shop.c:58"]');
	assert.deepEqual(await tab.cells('.row[aria-selected=true]'),
		[['60.0%', '300.0 ms', '60.0%', '300.0 ms', '300', '58', '        sort_8();']]);
	assert.deepEqual((await tab.cells()).find((cells) => cells[5] === '56'),
		['100.0%', '500.0 ms', '', '', '', '56', '        sort_6();']);
	await tab.page.click('.chip');
	assert.equal((await tab.cells('.row[aria-selected=true]'))[0][0], '18.8%');
});

check('the flame graph has the true widths, zooms, and finds functions', async () => {
	await tab.open(SHOP, { view: 'flame' });
	assert.deepEqual(await tab.hover(FLAME, 0.37, flameRow(5)),
		['parse', 'server', 'Total 37.5%, 600.0 ms', 'Self 37.5%', '600 samples']);
	assert.equal((await tab.hover(FLAME, 0.38, flameRow(5)))[0], 'render');
	assert.equal((await tab.hover(FLAME, 0.995, flameRow(3)))[0], '[truncated]');
	await tab.page.mouse.click(...await tab.pointIn(FLAME, 0.7, flameRow(4)));
	assert.equal((await tab.hover(FLAME, 0.01, flameRow(4)))[0], 'query');
	assert.equal((await tab.hover(FLAME, 0.99, flameRow(6)))[0], 'parse');
	await tab.press('/');
	await tab.page.keyboard.type('SORT');
	assert.equal(await tab.text('.view .legend'), '31.3% matches');
	const [hit, miss] = [await tab.pixel(FLAME, 0.5, flameRow(6)), await tab.pixel(FLAME, 0.9, flameRow(6))];

	assert.ok(hit[0] - hit[1] > 60 && Math.abs(miss[0] - miss[1]) < 10, `${hit} ${miss}`);
});

check('the URL holds the state, for a reload and for the back button', async () => {
	const state = await tab.state();

	assert.deepEqual(Object.keys(state), ['view', 'search', 'zoom']);
	await tab.open(SHOP, state);
	assert.equal((await tab.hover(FLAME, 0.01, flameRow(4)))[0], 'query');
	assert.equal(await tab.page.inputValue('#search'), 'SORT');
	await tab.press('3');
	assert.deepEqual(await tree(), ['500.0 ms|300|sort']);
	await tab.page.goBack();
	await tab.page.waitForSelector(FLAME);
	await tab.open(SHOP, { view: 'flame', zoom: '1e99', range: '5:1', window: ':x', measure: 'none', source: '-1' });
	assert.equal(await tab.text('#selected'), '1.600 s in 1,600 samples');
	await tab.go({ view: 'flame', container: 'nobody' });
	assert.equal(await tab.text('#panel'), 'There are no samples in this selection.');
});

check('the tables open by keyboard, and count a recursion once', async () => {
	await tab.open(SHOP);
	await tab.press('3');
	assert.deepEqual((await tree()).slice(0, 4),
		['800.0 ms|800|parse', '400.0 ms|400|render', '500.0 ms|300|sort', '100.0 ms|100|tick']);
	await tab.press('ArrowDown', 'ArrowDown', 'ArrowRight');
	assert.deepEqual((await tree()).slice(3, 5), ['300.0 ms|300|sort', '200.0 ms||query']);
	await tab.press('ArrowLeft', 'Home', 'ArrowRight');
	assert.deepEqual((await tree()).slice(1, 4), ['600.0 ms|600|serve', '200.0 ms|200|sort', '400.0 ms|400|render']);
	await tab.page.click('[title="Sort by Total %"]');
	assert.equal((await tree())[0], '1.580 s||main');
	await tab.press('4');
	assert.deepEqual((await tree()).slice(0, 7), ['1.000 s||web', '1.000 s||server', '1.000 s||main',
		'1.000 s||serve', '600.0 ms|600|parse', '400.0 ms|400|render', '500.0 ms||db']);
	await tab.page.dblclick('.name [title=render]');
	assert.equal((await tab.cells('.row[aria-selected=true]'))[0][5], '32');
	await tab.press('4');
	await tab.page.uncheck('#groups');
	assert.equal((await tree())[0], '1.580 s||main');
	await tab.press('4', 'ArrowDown', 'ArrowDown', 'Enter');
	assert.equal((await tab.cells('.row[aria-selected=true]'))[0][5], '24');
});

check('the flame graph and the time scale work by keyboard', async () => {
	await tab.press('2', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
	assert.match(await tab.text('.details'), /^query.*Total 31.3%/);
	assert.equal((await tab.hover(FLAME, 0.01, flameRow(2)))[0], 'query');
	await tab.press('Escape');
	assert.equal((await tab.hover(FLAME, 0.01, flameRow(2)))[0], 'serve');
	await tab.page.focus('#ruler');
	await tab.press('ArrowRight', 'ArrowRight', 'Shift+ArrowRight');
	assert.equal((await tab.state()).range, '0.02:0.14');
	await tab.press('r');
	await tab.page.keyboard.type('0.9:\n');
	assert.equal(await tab.text('#selected'), '200.0 ms in 200 samples');
});

check('a range and a container filter every view, as -time-filter and -filter do', async () => {
	await tab.open(SHOP);
	await tab.pull(0.85, 0.45);
	await tab.page.mouse.up();
	await tab.page.click('.track button[title=web]');
	const { range } = await tab.state();
	const { rows } = report('hotspots', 'r000', '-time-filter', range, '-filter', 'container=web');

	assert.deepEqual(rows.map((row) => [row.function, row.samples]), [['render', 250], ['parse', 150]]);
	assert.deepEqual(await tab.card('Functions'), ['render server|62.5%|250.0 ms', 'parse server|37.5%|150.0 ms']);
	await tab.press('2');
	assert.equal((await tab.hover(FLAME, 0.6, flameRow(5)))[2], 'Total 62.5%, 250.0 ms');
	await tab.press('3');
	assert.deepEqual((await tree()).slice(0, 2), ['250.0 ms|250|render', '150.0 ms|150|parse']);
	await tab.press('4');
	assert.deepEqual((await tree()).slice(4), ['250.0 ms|250|render', '150.0 ms|150|parse']);
	await tab.press('5');
	assert.deepEqual(await tab.texts('.hot-lines button'), ['62.5%shop.c:32', '37.5%shop.c:27']);
});

check('the timeline shows activity, waits and marks where they happened', async () => {
	const sorter = '.track:has([title$=" 201"]) canvas';

	await tab.open(SHOP, { container: 'db' });
	assert.deepEqual((await tab.hover(sorter, 0.3, 5)).slice(2), ['0% of one CPU', '100.0% waiting for [futex]']);
	assert.deepEqual((await tab.hover(sorter, 0.7, 5)).slice(2), ['100% of one CPU']);
	assert.notDeepEqual(await tab.pixel(sorter, 0.3, 10), await tab.pixel(sorter, 0.7, 10));
	assert.equal((await tab.hover('#ruler', 0.5, 5))[1], 'Mark: sorting starts');
	assert.equal(await tab.text('#causes'), 'futex');
	await tab.go({ container: 'db', range: '0.4:0.6' });
	await tab.press('z');
	assert.match((await tab.hover(sorter, 0.45, 5)).join(), /,0\.49\d* s,0% of/);
	assert.match((await tab.hover(sorter, 0.55, 5)).join(), /100% of/);
});

check('tasks lie below their thread, the inner below the outer, and a click selects one', async () => {
	const server = '.track:has([title="server 100"]) canvas';
	const taskAt = async (share, lane) =>
		(await tab.hover(server, share, 33 + 15 * lane)).find((line) => line.startsWith('Task'));

	await tab.open(SHOP);
	await tab.page.click('[aria-label="Threads of web"]');
	assert.equal(await taskAt(0.25, 0), 'Task request, 500.0 ms');
	assert.equal(await taskAt(0.25, 1), 'Task decode, 100.0 ms');
	assert.equal(await taskAt(0.35, 1), undefined);
	assert.equal(await taskAt(0.9, 0), 'Task shutdown, at least 200.0 ms');
	assert.ok((await tab.hover(server, 0.9, 33)).includes('<b>why'));
	assert.doesNotMatch(readFileSync('shop.html', 'utf8'), /queue length/);
	await tab.page.mouse.click(...await tab.pointIn(server, 0.5, 33));
	assert.deepEqual(await tab.state(), { range: '0.2:0.7', container: 'web', tid: '100' });
	assert.deepEqual(await tab.card('Functions'), ['parse server|80.0%|400.0 ms', 'render server|20.0%|100.0 ms']);
});

check('a tooltip stays when the view below it is laid out anew', async () => {
	await tab.open(SHOP);
	const lines = await tab.hover('#ruler', 0.5, 5);

	assert.equal(lines[1], 'Mark: sorting starts');
	await tab.page.evaluate(() => document.querySelector('#timeline').style.height = '400px');
	await tab.settle();
	assert.deepEqual(await tab.tooltip(), lines);
	await tab.press('2');
	assert.deepEqual(await tab.tooltip(), []);
});

check('opening threads leaves no redrawing for later, when it would take a button from under a click', async () => {
	await tab.open(SHOP);
	const button = await tab.page.evaluateHandle(() => {
		document.querySelector('[aria-label="Threads of web"]').click();
		return document.querySelector('.ranking button');
	});

	await tab.settle();
	assert.ok(await button.evaluate((each) => each.isConnected));
});

check('waits and other events are measures too, and a range clips waits', async () => {
	await tab.open(SHOP, { range: '0.4:0.7' });
	await tab.page.selectOption('#measure', 'Wait time');
	assert.equal(report('waits', 'r000', '-time-filter', '0.4:0.7').wait_time, 0.4);
	assert.deepEqual(await tab.card('Causes'), ['[sleep] |75.0%|300.0 ms', '[futex] |25.0%|100.0 ms']);
	await tab.page.click('[role=tab] >> text=Source');
	assert.deepEqual(await tab.texts('.hot-lines button'), ['75.0%shop.c:4', '25.0%shop.c:3', '25.0%shop.c:72']);
	await tab.press('1');
	await tab.page.selectOption('#measure', 'cache-misses');
	assert.deepEqual(await tab.card('Functions'), ['query server|100.0%|50,000']);
});

check('it is light or dark as the system is, unless the reader chooses', async () => {
	const background = () => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);

	await tab.page.emulateMedia({ colorScheme: 'dark' });
	await tab.open(SHOP, { view: 'flame' });
	assert.equal(await background(), 'rgb(22, 24, 29)');
	assert.ok(Math.max(...await tab.pixel(FLAME, 0.3, flameRow(4))) < 160);
	await tab.page.click('#theme');
	assert.equal(await background(), 'rgb(255, 255, 255)');
	assert.ok(Math.max(...await tab.pixel(FLAME, 0.3, flameRow(4))) > 220);
	await tab.page.emulateMedia({ colorScheme: 'light' });
});

check('shares make a differential flame graph, by name and with noise marked', async () => {
	recordShop(program, { turn: 900, ticks: 75, module: '/app/server-2' }).shop.write('r001', 1000);
	await tab.open(exportPage('diff.html', '-r', 'r000', '-r', 'r001', '-compare-by', 'share'), { view: 'flame' });
	assert.deepEqual(await tab.hover(FLAME, 0.3, flameRow(3)),
		['parse', '37.5% before, 56.4% after', 'Change +18.9', '900 samples']);
	assert.equal((await tab.hover(FLAME, 0.8, flameRow(2)))[2], 'Change +0.1 (noise)');
	const [more, less, same] = await Promise.all([0.3, 0.62, 0.8].map((x) => tab.pixel(FLAME, x, flameRow(3))));

	assert.ok(more[0] > more[2] + 50 && less[2] > less[0] + 50 && Math.abs(same[0] - same[2]) < 15);
	await tab.page.selectOption('#side', 'before');
	assert.equal((await tab.hover(FLAME, 0.4, flameRow(3)))[0], 'render');
	await tab.page.click('text=Bottom-up');
	assert.deepEqual((await tab.cells()).slice(0, 3).map((cells) => cells.slice(3, 7).join('|')),
		['50.0%|69.0%|+19.0|parse', '25.0%|6.3%|−18.7|render', '6.3%|6.0%|−0.3 (noise)|tick']);
	await tab.press('4');
	assert.deepEqual((await tab.texts('.rows .name')).slice(0, 4), ['main', 'serve', 'parse', 'render']);
	assert.match(await tab.text('#warnings li'), /^r000: .*lost/);
	new Recording(program, { events: ['cache-misses'] }).write('r002', 1);
	assert.match(spawnSync(RUNSA, ['-export', 'html', '-r', 'r001', '-r', 'r002']).stderr.toString(),
		/cannot be compared/);
});

check('names stay text everywhere, whatever bytes they hold', async () => {
	const markup = '</script><!--<img src=x onerror=alert(1)>"\'&amp;';
	const name = Buffer.concat([Buffer.from(`=${markup}\n\x1b[2J\u202e;é`), Buffer.from([0xff])]);
	const shown = `=${markup}\\x0a\\x1b[2J\\xe2\\x80\\xae;é\\xff`;
	const odd = new Recording(buildProgram('odd', [name, '__proto__'], () => '/<b>/<img src=x>.c'),
		{ target: name, module: '/<svg onload=alert(2)>', events: ['cycles', name] });

	odd.burn(odd.thread(name, 1, 1, name), 0, 10, odd.stack(['__proto__', name]));
	odd.mark(5, name);
	odd.task(0, 1, 9, name);
	odd.note(name);
	writeFileSync('offered/<img src=x>.c', name);
	await tab.open(exportPage('odd.html', '-r', odd.write('<i>', 10), '-source-search-dir', 'offered'));
	assert.equal(await tab.page.title(), '<i> – runsa');
	for (const place of ['#subtitle', '#warnings', '#measure', '.container .link', '.thread .link', '.facts',
		...['Containers', 'Processes', 'Functions', 'Marks'].map((title) => `[aria-label=${title}]`)])
		assert.ok((await tab.text(place)).includes(shown), place);
	assert.ok((await tab.hover('.thread canvas', 0.3, 26)).includes(`Task ${shown}, 8.0 ms`));
	await tab.page.click('.container .link');
	await tab.press('2');
	assert.deepEqual((await tab.hover(FLAME, 0.5, flameRow(4))).slice(0, 2), [shown, '<svg onload=alert(2)>']);
	await tab.open(tab.page.url().split('#')[0], { ...await tab.state(), search: markup });
	assert.equal(await tab.text('.chip'), shown);
	for (const [key, text] of [['3', shown], ['4', '__proto__'], ['5', `=${markup}`]]) {
		await tab.press(key);
		assert.ok((await tab.text('.rows')).includes(text), key);
		assert.deepEqual(await tab.texts('img, svg, b, body script'), []);
	}
	assert.equal(tab.requests.length, 1);
});

check('source comes only from the folders offered, and is doubted when it may differ', async () => {
	const paths = [`${process.cwd()}/secret.c`, '/src/../secret.c', '/src/link.c', '/src/short.c', '/src/new.c'];
	const names = ['absolute', 'climbing', 'linked', 'shorter', 'newer'];
	const nosy = new Recording(buildProgram('nosy', names, (i) => paths[i]));
	const thread = nosy.thread(null, 1, 1, 'nosy');

	mkdirSync('tree');
	writeFileSync('secret.c', 'hunter2\n'.repeat(50));
	symlinkSync('../secret.c', 'tree/link.c');
	writeFileSync('tree/short.c', 'one\n');
	writeFileSync('tree/new.c', 'rewritten\n'.repeat(50));
	utimesSync('tree/new.c', 4e9, 4e9);
	names.forEach((name, i) => nosy.burn(thread, 0, 10 - i, nosy.stack(name)));
	exportPage('none.html', '-r', nosy.write('r003', 10));
	assert.doesNotMatch(readFileSync('none.html', 'utf8'), /hunter2|rewritten/);
	await tab.open(exportPage('nosy.html', '-r', 'r003', '-source-search-dir', 'tree'), { view: 'source' });
	assert.doesNotMatch(readFileSync('nosy.html', 'utf8'), /hunter2/);
	assert.match(await tab.text('.note'), /Only the lines' figures.*-source-search-dir/);
	assert.deepEqual((await tab.cells()).map((cells) => cells.slice(4)), [['10', '1', '']]);
	await tab.page.click('text=short.c:31');
	assert.match(await tab.text('.note'), /too short/);
	assert.deepEqual((await tab.cells()).map((cells) => cells.slice(4)), [['', '1', 'one'], ['7', '31', '']]);
	await tab.page.click('text=new.c:41');
	assert.match(await tab.text('.note'), /changed after the collection began/);
});

check('a crowded host has its tracks in pages, its idle tasks apart, and its pauses shown', async () => {
	const host = new Recording(program), stack = host.stack('main');

	host.burn(host.thread('all', 1, 1, 'first'), 0, 40, stack);
	for (let i = 2; i <= 20; i++)
		host.burn(host.thread(`job-${i}`, i, i, 'job'), 0, 1, stack);
	host.burn(host.thread(null, 0, 0, 'swapper'), 0, 41, stack);
	host.pause(50, 75);
	await tab.open(exportPage('host.html', '-r', host.write('r005', 100)), { view: 'flame' });
	assert.equal((await tab.texts('.track.container')).length, 16);
	await tab.page.click('text=more containers (4)');
	assert.equal((await tab.texts('.track.container')).length, 20);
	assert.equal((await tab.hover(FLAME, 0.2, flameRow(2)))[0], 'swapper');
	await tab.page.uncheck('#idle');
	assert.deepEqual((await tab.hover(FLAME, 0.2, flameRow(1))).slice(0, 3),
		['all', 'container', 'Total 67.8%, 40.0 ms']);
	assert.deepEqual(await tab.pointIn('.pause', 1, 0), await tab.pointIn('#overlay', 0.75, 0));
});

check('a deep tree keeps its names on the screen, and two results share one scale', async () => {
	for (const [name, threadCount] of [['light', 1], ['heavy', 4]]) {
		const deep = new Recording(program), stack = deep.stack(Array(300).fill('sort'));

		for (let tid = 1; tid <= threadCount; tid++)
			deep.burn(deep.thread(null, 1, tid, 'deep'), 0, 10, stack);
		deep.write(name, 10);
	}
	await tab.open(exportPage('deep.html', '-r', 'light', '-r', 'heavy'));
	await tab.press('4', 'End');
	const last = '.row[aria-level="300"] .name';

	assert.ok((await tab.pointIn(`${last} [title]`, 1, 0))[0] < (await tab.pointIn(last, 1, 0))[0]);
	assert.deepEqual(await tab.pixel('.track.container:first-child canvas', 0.5, 12), [0, 0, 0]);
	assert.notDeepEqual(await tab.pixel('.track.container:last-child canvas', 0.5, 12), [0, 0, 0]);
});

check('an export is narrowed by filters, and says so', async () => {
	await tab.open(exportPage('part.html', '-r', 'r000', '-filter', 'function=sort', '-time-filter', '0.7:'));
	assert.equal(await tab.text('#selected'), '300.0 ms in 300 samples');
	assert.match(await tab.text('#subtitle'), /only function=sort/);
	assert.match((await tab.hover('#ruler', 0.5, 5))[0], /^0\.85/);
});

check('an empty result opens, and a file that was cut short says so', async () => {
	await tab.open(exportPage('empty.html', '-r', new Recording(program).write('r004', 0)));
	assert.equal(await tab.text('#selected'), '0.000 s in 0 samples');
	await tab.press('2', '3', '4', '5');
	writeFileSync('cut.html', readFileSync('shop.html').subarray(0, -100));
	await tab.page.goto(SHOP.replace('shop.html', 'cut.html'));
	await tab.page.waitForSelector('#loading >> text=/cannot be shown.*export it again/');
});

check('a real collection agrees with the reports, with and without inlined functions', async () => {
	writeFileSync('real.c', `static inline __attribute__((always_inline)) void scramble(void)
		{ for (volatile long i = 0; i < 200000000; i++); }
		int main(void) { scramble(); }`);
	execFileSync('gcc', ['-O1', '-g', '-o', 'scrambler', 'real.c']);
	runsa(...NATIVELY, '-r', 'real', '-no-summary', './scrambler');
	await tab.open(exportPage('real.html', '-r', 'real'), { view: 'bottom-up' });
	for (const column of ['source-function', 'function']) {
		const [top] = report('hotspots', 'real', '-group-by', column).rows;

		assert.deepEqual((await tab.cells())[0].slice(4, 6), [String(top.samples), top[column.replace('-', '_')]]);
		assert.equal(top.source_function === 'scramble', column === 'source-function');
		await tab.page.uncheck('#inlined');
	}
});
