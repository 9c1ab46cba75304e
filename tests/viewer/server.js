// SPDX-License-Identifier: GPL-2.0-only
// Starting runsa -serve and other programs, which end with the tests.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { NATIVELY, RUNSA } from './browser.js';

const started = [];

export function start(program, words) {
	const env = { ...process.env, TMPDIR: `${process.cwd()}/tmp`, PPROF_TMPDIR: process.cwd() };
	const child = spawn(program, words, { stdio: ['ignore', 'pipe', 'inherit'], env });

	started.push(child);
	return child;
}

export async function startServer(...options) {
	const child = start(RUNSA, ['-q', ...NATIVELY, '-serve', ...options]);
	const [address] = await Promise.race([once(createInterface(child.stdout), 'line'), once(child, 'exit')]);
	const url = new URL(address), token = url.searchParams.get('token');
	const send = (path, { method, headers = { authorization: `Bearer ${token}` } } = {}) =>
		request({ host: url.hostname, port: url.port, path, method, headers, agent: false }).end();
	const ask = async (path, options) => {
		const [response] = await once(send(path, options), 'response');
		const body = Buffer.concat(await response.toArray());

		return { status: response.statusCode, headers: response.headers, body, text: String(body) };
	};

	return { child, url, token, send, ask, post: (path) => ask(path, { method: 'POST' }) };
}

export async function eventually(claim) {
	for (let attempt = 0; !await claim(); attempt++) {
		assert.ok(attempt < 4000, `never true: ${claim}`);
		await sleep(50);
	}
}

export function endStarted() {
	started.forEach((child) => child.kill('SIGKILL'));
}
