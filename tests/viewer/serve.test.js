// SPDX-License-Identifier: GPL-2.0-only
// runsa -serve, on a port and in a folder of its own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { RUNSA, Tab, enterScratch, launch, report } from './browser.js';
import { BUILD, Recording } from './recording.js';
import { endStarted, eventually, start, startServer } from './server.js';
import { buildShop, recordShop } from './shop.js';

const ODD = '<img src=x onerror=alert(1)> & "';

async function refused(answer, status, words) {
	const { status: given, text } = await answer;

	assert.match(text, words);
	assert.equal(given, status);
}

enterScratch();
mkdirSync('tmp');
const program = buildShop();

recordShop(program).shop.write('results/r000', 1000);
recordShop(program, { turn: 900 }).shop.write('results/r001', 1000);
new Recording(program, { target: ODD }).write(`results/${ODD}`, 1);
recordShop(program).shop.write('outside', 1000);
recordShop(program).shop.write('results/.hidden', 1000);
symlinkSync('../outside', 'results/link');
mkdirSync('results/other');
writeFileSync('results/notes.txt', 'private');
const server = await startServer('results', '-source-search-dir', 'offered');
const { pid } = start(`${BUILD}/workloads/burn`, ['forever']);

after(endStarted);

test('it listens on loopback alone', () => {
	const port = Number(server.url.port).toString(16).toUpperCase().padStart(4, '0');

	assert.match(readFileSync('/proc/net/tcp', 'utf8'), new RegExp(` 0100007F:${port} 00000000:0000 0A `));
	assert.match(server.token, /^[0-9a-f]{32}$/);
});

test('every address wants the token', async () => {
	const wrong = server.token.replace(/.$/, 'x');

	for (const path of ['/?', '/view?r=r000&', '/api/results?', '/api/start?', '/api/stop?',
		'/debug/pprof/profile?seconds=1&', '/nothing?'])
		for (const query of ['', 'token=', `token=${wrong}`, `token=${server.token.slice(0, -1)}`])
			await refused(server.ask(path + query, { headers: {} }), 401, /token is missing or wrong/);
	await refused(server.ask('/', { headers: { authorization: `Bearer ${wrong}` } }), 401, /token/);
	const { status, headers } = await server.ask(`/?token=${server.token}`, { headers: {} });

	assert.equal(status, 200);
	assert.equal(headers['set-cookie'], undefined);
	assert.equal(headers['content-security-policy'], "frame-ancestors 'none'");
});

test('without the token, a browser gets only pages that hold nothing', async () => {
	const headers = { 'sec-fetch-dest': 'document' };
	const [known, unknown] = await Promise.all(['r000', 'none']
		.map((name) => server.ask(`/view?r=${name}`, { headers })));

	assert.deepEqual([known.status, known.text], [200, unknown.text]);
	for (const path of ['/api/results', '/api/start', '/debug/pprof/profile', '/?token=wrong', '/nothing'])
		await refused(server.ask(path, { headers }), 401, /token is missing or wrong/);
	await refused(server.ask('/', { headers: { ...headers, host: 'evil.test' } }), 403, /another host/);
	assert.match((await server.ask(`/view?r=r000&token=${server.token}`, { headers: {} })).text, /"result":"r000"/);
});

test('the token does not help another host or origin', async () => {
	const ask = (headers) => server.ask(`/api/results?token=${server.token}`, { headers });

	for (const host of ['evil.test', 'localhost.evil.test', '127.0.0.1.evil.test:80', 'localhost:80@evil.test'])
		await refused(ask({ host }), 403, /another host/);
	for (const origin of ['null', 'http://evil.test', 'http://127.0.0.1:1', `${server.url.origin}.evil.test`])
		await refused(ask({ origin }), 403, /another site/);
	assert.equal((await ask({ origin: server.url.origin })).status, 200);
	assert.equal((await ask({ host: 'localhost:1234', origin: 'http://localhost:1234' })).status, 200);
});

test('nothing is served but the results in its folder', async () => {
	const { results } = JSON.parse((await server.ask('/api/results')).text);

	assert.deepEqual(results.map(({ name }) => name).sort(), [ODD, 'r000', 'r001']);
	for (const name of ['../outside', `${process.cwd()}/outside`, 'link', 'link/', 'r000/../../outside', '.hidden',
		'other', 'notes.txt', '.', '..', ''])
		await refused(server.ask(`/view?r=${encodeURIComponent(name)}`), 404, /there is no result/);
	await refused(server.ask('/view?r=link&r=r000'), 404, /there is no result/);
	await refused(server.ask('/view?r=r000&source-search-dir=.'), 400, /no parameter/);
	await refused(server.ask('/view'), 400, /give r=NAME once/);
	await refused(server.ask('/view?r'), 400, /cannot be read/);
	for (const path of ['/notes.txt', '/r000/version', '/../outside/version'])
		await refused(server.ask(path), 404, /there is no page/);
});

test('a request can name neither a command nor a place to write', async () => {
	const before = readdirSync('results');

	for (const query of ['-=touch', 'r=../made', 'app-working-dir=.', 'knob=x', 'pid%3D1%20--=touch'])
		await refused(server.post(`/api/start?${query}`), 400, /there is no parameter/);
	await refused(server.post('/api/start?duration=1%20--%20touch%20made'), 400, /-duration/);
	await refused(server.post('/api/start?pid=--&pid=touch'), 400, /-pid/);
	for (const target of ['pid', 'container', 'pod', 'cgroup', 'target-process', 'analyze-system'])
		await refused(server.post(`/api/start?${target}=`), 400, /is empty/);
	await refused(server.post('/api/start?analyze-system=false'), 400, /give true/);
	await refused(server.ask('/api/start'), 405, /use POST/);
	await refused(server.post('/api/stop'), 409, /no collection running/);
	assert.deepEqual(readdirSync('results'), before);
});

test('in a browser, it opens and compares results, and starts and stops a collection', async (context) => {
	const browser = await launch();

	context.after(() => browser.close());
	const tab = await Tab.create(browser), { page } = tab;

	await page.goto(String(server.url));
	await page.check('[aria-label="Compare r000"]');
	await page.check('[aria-label="Compare r001"]');
	assert.equal((await tab.cells('#results tr')).find((cells) => cells[1] === ODD)[4], ODD);
	await page.click('text=Compare r000 → r001');
	await tab.ready();
	assert.equal((await tab.card('Functions'))[0], 'parse |800.0 ms/s 50.0%|1.100 s/s 68.8%|+300.0 ms/s (+38%)');
	await tab.press('5');
	assert.match(await tab.text('.row[aria-selected=true]'), /parse_4\(\);/);
	await page.click('#home');
	await page.selectOption('#kind', 'pid');
	await page.fill('#target', 'none');
	await page.click('#start');
	await page.waitForSelector('#refusal >> text=give a process id');
	assert.match(tab.troubles.splice(0).join(), /^[^,]*400[^,]*$/);
	await page.fill('#target', String(pid));
	await page.fill('#duration', '');
	await page.click('#start');
	await page.waitForSelector('text=Collecting into r002hs');
	await refused(server.post('/api/start'), 409, /stop it first/);
	await eventually(() => report('summary', 'results/r002hs').selected_samples >= 50);
	await page.click('#running button');
	await page.waitForSelector('#start:enabled');
	assert.equal(report('summary', 'results/r002hs').complete, true);
	await page.click('a >> text=r002hs');
	await tab.ready();
	assert.match((await tab.card('Functions'))[0], /^hot_[ab] burn/);
	tab.assertNoTrouble();
});

test('a scrape is a pprof profile with container labels, and leaves nothing behind', async () => {
	const before = readdirSync('results');
	const { status, body } = await server.ask(`/debug/pprof/profile?seconds=1&pid=${pid}`);

	assert.equal(status, 200);
	assert.match(String(gunzipSync(body)), /container/);
	const pprof = start('go', ['tool', 'pprof', '-traces', '-symbolize=none', '-timeout=600',
		`${server.url.origin}/debug/pprof/profile?seconds=2&pid=${pid}&token=${server.token}`]);
	const traces = String(Buffer.concat(await pprof.stdout.toArray()));

	assert.match(traces, /container: +\S+\n[^]*process: +burn\n[^]*hot_a\n +outer\n +main\n/);
	assert.deepEqual([readdirSync('results'), readdirSync('tmp')], [before, []]);
	for (const seconds of ['0', '-1', '1.5', '3601', 'x'])
		await refused(server.ask(`/debug/pprof/profile?seconds=${seconds}`), 400, /from 1 to 3600/);
});

test('a scrape holds up no other request, and ends when its client goes', async () => {
	const scrape = server.send(`/debug/pprof/profile?seconds=3600&pid=${pid}`).on('error', () => {});

	await eventually(() => readdirSync('tmp').length);
	assert.equal((await server.ask('/view?r=r000')).status, 200);
	scrape.destroy();
	await eventually(() => !readdirSync('tmp').length);
	assert.equal((await server.ask('/')).status, 200);
});

test('bad options are refused at once', () => {
	writeFileSync('short', 'abc\n');
	for (const [words, status, message] of [
		[['missing'], 1, /cannot open the folder/],
		[['outside'], 2, /is a result, not a folder of results/],
		[['results', '-port', server.url.port], 1, /already in use[^]*another -port/],
		[['-source-search-dir', 'missing'], 1, /missing/],
		[['-port', '65536'], 2, /-port/],
		[['-token-file', 'short'], 1, /does not hold a token[^]*16 to 256/],
		[['-sampler', 'best'], 2, /no sampler 'best'/],
		[['--', 'true'], 2, /neither an option nor a value/],
	]) {
		const ended = spawnSync(RUNSA, ['-serve', ...words], { encoding: 'utf8', timeout: 120000 });

		assert.match(ended.stderr, message);
		assert.equal(ended.status, status);
	}
});

test('however the server ends, its collection ends whole, and had its options', async () => {
	writeFileSync('token', '\ufeffa/fixed+token&of=ours\r\n');
	for (const signal of ['SIGINT', 'SIGKILL']) {
		mkdirSync(signal);
		const other = await startServer(signal, '-token-file', 'token', '-F', '100', '-no-stacks');

		assert.equal(other.token, 'a/fixed+token&of=ours');
		assert.equal((await other.post(`/api/start?pid=${pid}`)).text, 'r000hs');
		other.child.kill(signal);
		assert.deepEqual(await once(other.child, 'exit'), signal === 'SIGINT' ? [0, null] : [null, signal]);
		if (signal === 'SIGKILL')
			await eventually(() => report('summary', 'SIGKILL/r000hs').complete);
		const { complete, events, stacks } = report('summary', `${signal}/r000hs`);

		assert.deepEqual([complete, Math.round(events[0].period / 1e7), stacks.samples], [true, 1, 0]);
	}
});
