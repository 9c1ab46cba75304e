// SPDX-License-Identifier: GPL-2.0-only
// The pages of runsa -serve in a browser: the token, saving, the order of a pair, and the form.
import assert from 'node:assert/strict';
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { after, afterEach, test } from 'node:test';
import { Tab, enterScratch, launch, report } from './browser.js';
import { BUILD } from './recording.js';
import { endStarted, start, startServer } from './server.js';
import { buildShop, recordShop } from './shop.js';

const WHOLE = '1.600 s in 1,600 samples';

enterScratch();
const program = buildShop();

// Their names and their files' times both have the other order, and they start within one second.
recordShop(program, { date: 1700000000100 }).shop.write('results/old', 1000);
recordShop(program, { date: 1700000000900, turn: 900 }).shop.write('results/new', 1000);
utimesSync('results/new/version', 1, 1);
const server = await startServer('results');
const browser = await launch();
const context = await browser.newContext();
const tab = await Tab.create(context), { page } = tab;

after(endStarted);
after(() => browser.close());
afterEach(() => tab.assertNoTrouble());

async function openList() {
	await page.goto(String(server.url));
	await page.waitForSelector('#results a');
}

async function assertTokenIsGone() {
	const session = await context.newCDPSession(page);
	const { entries } = await session.send('Page.getNavigationHistory');

	for (const text of [await page.content(), ...entries.map(({ url }) => url)])
		assert.ok(!text.includes(server.token), text.slice(0, 100));
	assert.deepEqual(await context.cookies(), []);
}

async function openFile(name, text) {
	assert.ok(!text.includes(server.token));
	writeFileSync(name, text);
	const other = await Tab.create(browser);

	await other.page.goto(`file://${resolve(name)}`);
	return other;
}

async function download(selector) {
	const [saved] = await Promise.all([page.waitForEvent('download'), page.click(selector)]);
	const other = await openFile(saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8'));

	await other.ready();
	assert.equal(other.requests.length, 1);
	other.assertNoTrouble();
	return [saved.suggestedFilename(), await other.text('#title'), await other.text('#selected')];
}

test('the token leaves the address, the history and the document, and reload and Back still work', async () => {
	await openList();
	await assertTokenIsGone();
	await page.reload();
	await page.click('a >> text=old');
	await tab.ready();
	await tab.press('3');
	await page.reload();
	await tab.ready();
	assert.deepEqual([await tab.text('#selected'), await tab.state()], [WHOLE, { view: 'bottom-up' }]);
	await assertTokenIsGone();
	await page.goBack();
	await page.goBack();
	await page.waitForSelector('#results a');
	await page.goto(`${server.url.origin}/view?r=new&token=${server.token}#view=flame`);
	await tab.ready();
	assert.equal(page.url(), `${server.url.origin}/view?r=new#view=flame`);
	await assertTokenIsGone();
});

test('a new tab gets the token from an open one, and another browser is told that it needs it', async () => {
	const [near, far] = [await Tab.create(context), await Tab.create(browser)];

	await near.page.goto(`${server.url.origin}/view?r=old`);
	await near.page.waitForSelector(`#selected >> text=${WHOLE}`);
	await near.page.close();
	await far.page.goto(`${server.url.origin}/view?r=old`);
	await far.page.waitForSelector('#loading >> text=/token is missing.*printed/');
	await far.page.goto(server.url.origin);
	await far.page.waitForSelector('#failure >> text=/token is missing/');
	await far.page.close();
});

test('Download gives a page that needs no server', async () => {
	await openList();
	assert.deepEqual(await download('[data-key="download old"]'), ['old.html', 'old', WHOLE]);
	await page.goto(`${server.url.origin}/view?r=old&r=new`);
	assert.deepEqual(await download('#links >> text=Download'), ['old-new.html', 'old → new', WHOLE]);
});

test('a copy that the browser saves works, or says how to get one that does', async () => {
	await page.goto(`${server.url.origin}/view?r=old`);
	await tab.ready();
	const copy = await openFile('copy.html', await page.content());

	await copy.page.waitForSelector('#links:empty', { state: 'attached' });
	await copy.press('3');
	assert.equal((await copy.texts('.rows .name'))[0], 'parse');
	const { text } = await server.ask('/view?r=old', { headers: { 'sec-fetch-dest': 'document' } });

	await (await openFile('bare.html', text)).page.waitForSelector('#loading >> text=use the Download link');
	await openList();
	await (await openFile('list.html', await page.content())).page.waitForSelector('#failure >> text=Download link');
});

test('a pair goes by the start of its results, and can be swapped', async () => {
	await openList();
	assert.deepEqual((await tab.cells('#results tr')).map((cells) => cells[1]), ['new', 'old']);
	await page.check('[aria-label="Compare new"]');
	await page.check('[aria-label="Compare old"]');
	assert.equal(await tab.text('#compare a'), 'Compare old → new');
	await page.click('#compare >> text=Swap');
	await page.click('text=Compare new → old');
	await tab.ready();
	await tab.press('3');
	await page.click('#links >> text=Swap');
	await page.waitForSelector('#title >> text=old → new');
	assert.deepEqual(await tab.state(), { view: 'bottom-up' });
});

test('after Back, Start asks for what the form shows', async () => {
	const { pid } = start(`${BUILD}/workloads/burn`, ['forever']);
	const orders = () => tab.requests.filter((url) => url.includes('/api/start')).map((url) => new URL(url).search);

	await openList();
	await page.selectOption('#kind', 'pid');
	await page.click('#start');
	await page.waitForSelector('#refusal >> text=needs a value');
	await page.fill('#target', String(pid));
	await page.fill('#duration', '');
	await page.click('a >> text=old');
	await tab.ready();
	await page.goBack();
	await page.waitForFunction(() => document.getElementById('kind').value === 'pid');
	await page.click('#start');
	await page.click('#running button');
	await page.waitForSelector('#start:enabled');
	assert.deepEqual(orders(), [`?collect=hotspots&pid=${pid}`]);
	assert.match(report('summary', 'results/r000hs').target, new RegExp(`\\b${pid}\\b`));

	// Only root may profile the whole system, so this request is not passed on.
	await page.route('**/api/start?*', (route) => route.fulfill({ body: '' }));
	await page.selectOption('#kind', { label: 'the whole system' });
	assert.equal(await page.isVisible('#target'), false);
	await Promise.all([page.waitForResponse('**/api/start?*'), page.click('#start')]);
	assert.equal(orders()[1], '?collect=hotspots&analyze-system=true');
});
