// SPDX-License-Identifier: GPL-2.0-only
// Results whose every sample is known. Their code is a real ELF file, with a line table.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const BUILD = fileURLToPath(new URL('../../build', import.meta.url));

const START = 1e9;
const MILLISECOND = 1e6;
const NO_CALLERS = 2 ** 32 - 1;
const CAUSES = { 'run-queue': 1, 'quota': 2, 'futex': 3, 'io': 4, 'disk': 5, 'sleep': 6 };
const TASK_KINDS = { nested: 0, overlapped: 1, marker: 5, counter: 6 };
const CUT_END = 2;
const ENDINGS = { whole: 1, truncated: 2 };

/** Function N of a program lies on the lines from N * LINES + 1, one byte for each. */
export const LINES = 10;

/** A text is a string, or a Buffer of any bytes. */
const hex = (text) => `x${Buffer.from(text).toString('hex')}`;

/** What the assembler would not take as a name is patched in afterwards. */
function standIn(name, index) {
	return /^\w+$/.test(name) ? name : `f${index}_`.padEnd(Buffer.from(name).length, 'x');
}

function assembly(functions, fileOf) {
	const files = new Map();

	return functions.flatMap((name, index) => {
		const symbol = standIn(name, index), file = fileOf(index), isNew = !files.has(file);
		const octal = [...Buffer.from(file)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`);

		if (isNew)
			files.set(file, files.size + 1);
		return [isNew ? `.file ${files.size} "${octal.join('')}"` : '',
			`.type ${symbol}, @function`, `${symbol}:`,
			...Array.from({ length: LINES }, (_, line) =>
				`.loc ${files.get(file)} ${index * LINES + line + 1}; nop`),
			`.size ${symbol}, ${LINES}\n`];
	}).join('\n');
}

/** Builds the file at `path`. `fileOf` gives each function's source file, by its number. */
export function buildProgram(path, functions, fileOf) {
	execFileSync('gcc', ['-nostdlib', '-shared', '-x', 'assembler', '-o', path, '-'],
		{ input: assembly(functions, fileOf) });
	const start = /\.text(?:\s+\w+){3}\s+(\w+)/.exec(execFileSync('objdump', ['-h', path]))[1];
	const bytes = readFileSync(path);

	functions.forEach((name, index) => {
		const symbol = standIn(name, index);

		for (let at = 0; symbol !== name && (at = bytes.indexOf(symbol, at)) >= 0;)
			Buffer.from(name).copy(bytes, at);
	});
	writeFileSync(path, bytes);
	return { path, start: parseInt(start, 16), numbers: new Map(functions.map((name, i) => [name, i])) };
}

/** Times are in milliseconds. A sample of cycles stands for one. */
export class Recording {
	lines = [];
	stacks = new Map();
	cgroups = new Map();
	threadCount = 0;
	switches = [];

	constructor(program, { analysis = 'hotspots', target = 'the whole system', module = '/app/server',
		events = ['cycles'], date = Date.now() + 60000 } = {}) {
		this.program = program;
		this.#add('run', hex(analysis), hex(target), START, BigInt(date) * 1000000n, 1e9,
			...events.flatMap((name) => [hex(name), MILLISECOND]));
		this.#add('module', 1, hex(module), hex(program.path));
	}

	#add(...words) {
		this.lines.push(words.join(' '));
	}

	static #at(time) {
		return START + Math.round(time * MILLISECOND);
	}

	/** A container of null is the host. */
	thread(container, pid, tid, process, name = process) {
		if (container && !this.cgroups.has(container)) {
			this.cgroups.set(container, this.cgroups.size + 1);
			this.#add('cgroup', this.cgroups.size, hex(String(this.cgroups.size).padEnd(64, 'a')),
				hex(container), hex(Buffer.concat([Buffer.from(container), Buffer.from(':1')])));
		}
		this.#add('thread', this.cgroups.get(container) ?? 0, pid, tid, hex(process), hex(name));
		return this.threadCount++;
	}

	/** The stack that `callers` makes by calling the function of that number, up to its `line`. */
	call(callers, number, line, ending = 'whole') {
		const offset = this.program.start + number * LINES + line - 1;
		const key = `${offset} ${callers ?? NO_CALLERS} ${ENDINGS[ending]}`;

		if (!this.stacks.has(key)) {
			this.stacks.set(key, this.stacks.size);
			this.#add('stack', 1, key);
		}
		return this.stacks.get(key);
	}

	/** From the outermost: "main:2 work" is line 2 of main, and line 1 of work. Or an array of names. */
	stack(frames, ending) {
		const places = Array.isArray(frames) ? frames.map((name) => [name]) :
			frames.split(' ').map((frame) => frame.split(':'));

		return places.reduce((callers, [name, line = 1]) =>
			this.call(callers, this.program.numbers.get(name), Number(line), ending), null);
	}

	sample(time, thread, stack, event = 0, weight = MILLISECOND) {
		this.#add('sample', Recording.#at(time), thread, stack, event, weight);
	}

	/** A sample in the middle of each millisecond from `begin` up to `end`. */
	burn(thread, begin, end, stack, event, weight) {
		for (let time = begin; time < end; time++)
			this.sample(time + 0.5, thread, stack, event, weight);
	}

	wait(thread, begin, end, cause, stack) {
		this.switches.push([Recording.#at(begin), thread, stack, CAUSES[cause]],
			[Recording.#at(end), thread, 0, 0]);
	}

	task(thread, begin, end, name, { kind = 'nested', depth = 0, cut = false } = {}) {
		this.#add('task', TASK_KINDS[kind], Recording.#at(begin), Recording.#at(end), thread, depth,
			cut ? CUT_END : 0, hex(name));
	}

	mark(time, text) {
		this.#add('mark', Recording.#at(time), hex(text));
	}

	pause(begin, end) {
		this.#add('pause', Recording.#at(begin), Recording.#at(end));
	}

	/** The kernel has charged the targets that much CPU time. */
	account(thread, begin, end, time) {
		this.#add('account', thread, Recording.#at(begin), Recording.#at(end), time * MILLISECOND);
	}

	note(text) {
		this.#add('note', hex(text));
	}

	write(directory, end, lost = 0, reason = 'the duration passed') {
		for (const values of this.switches.sort((a, b) => a[0] - b[0]))
			this.#add('switch', ...values);
		this.#add('end', Recording.#at(end), lost, hex(reason));
		execFileSync(`${BUILD}/tests/viewer/write_result`, [directory], { input: `${this.lines.join('\n')}\n` });
		return directory;
	}
}
