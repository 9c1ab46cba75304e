// SPDX-License-Identifier: GPL-2.0-only
// The trees that samples are added up in. They depend on no selection. Node 0 is the root, and a
// parent comes before its children.
import { KIND, remember } from './data.js';

/** @import { Data } from './data.js' */

/** Each node has a key, such as its function. */
export class Tree {
	/** @param {Uint32Array} parent @param {Uint32Array} key @param {number} keyCount */
	constructor(parent, key, keyCount) {
		const [child, sibling] = [new Uint32Array(parent.length), new Uint32Array(parent.length)];

		for (let node = parent.length - 1; node > 0; node--) {
			sibling[node] = child[parent[node]];
			child[parent[node]] = node;
		}
		this.parent = parent;
		this.key = key;
		this.keyCount = keyCount;
		this.child = child;
		this.sibling = sibling;
		/** The nearest node above with the same key, or 0. It keeps a recursion from counting twice. */
		this.repeats = this.#findRepeats();
	}

	#findRepeats() {
		const { parent, key, child, sibling } = this;
		const [repeats, open] = [new Uint32Array(parent.length), new Uint32Array(this.keyCount)];

		for (let node = child[0]; node;) {
			repeats[node] = open[key[node]];
			open[key[node]] = node;
			if (child[node]) {
				node = child[node];
				continue;
			}
			for (; node && !sibling[node]; node = parent[node])
				open[key[node]] = repeats[node];
			open[key[node]] = repeats[node];
			node = sibling[node];
		}
		return repeats;
	}

	/** @param {number} node @param {(child: number) => boolean} wanted */
	children(node, wanted) {
		const found = [];

		for (let child = this.child[node]; child; child = this.sibling[child])
			if (wanted(child))
				found.push(child);
		return found;
	}
}

/**
 * Gives each stack the node of its path of labels. Most nodes are first children, and the others are
 * found by hashing, where a Map would take ten times as long.
 * @param {Data['stacks']} stacks
 * @param {Int32Array} labels by frame; a negative one is left out of the path
 */
function mergeStacks({ caller, frame }, labels) {
	const bits = 32 - Math.clz32(caller.length * 1.25), slots = new Uint32Array(2 ** bits);
	const [ofStack, parent, label, stack, first] = [0, 0, 0, 0, 0].map(() => new Uint32Array(caller.length));
	let count = 1;

	for (let at = 1; at < caller.length; at++) {
		const above = ofStack[caller[at]], own = labels[frame[at]];
		let node = own < 0 ? above : first[above] ||= count;

		if (own >= 0 && node < count && label[node] !== own) {
			let slot = Math.imul(above ^ Math.imul(own, 0x85ebca6b), 0x9e3779b1) >>> (32 - bits);

			while (slots[slot] && (parent[slots[slot]] !== above || label[slots[slot]] !== own))
				slot = (slot + 1) & (slots.length - 1);
			node = slots[slot] ||= count;
		}
		if (node === count) {
			parent[node] = above;
			label[node] = own;
			stack[count++] = at;
		}
		ofStack[at] = node;
	}
	return { ofStack, stack, parent: parent.subarray(0, count), label: label.subarray(0, count) };
}

/**
 * Twice each frame's function, plus 1 if it is inlined; or -1 if it is hidden.
 * @param {Data} data @param {boolean} withInlined @param {boolean} withGroups
 */
function labelFrames({ functions: { kind }, frames }, withInlined, withGroups) {
	const labels = new Int32Array(frames.function.length);

	for (let frame = 0; frame < labels.length; frame++) {
		const func = frames.function[frame], inlined = frames.inlined[frame];
		const hidden = inlined ? !withInlined : kind[func] >= KIND.CONTAINER && !withGroups;

		labels[frame] = hidden ? -1 : 2 * func + inlined;
	}
	return labels;
}

/** The stacks merged by function, ignoring source lines. Its nodes are called calls, and its keys are functions. */
export class CallTree extends Tree {
	/** @param {Data} data @param {boolean} withInlined @param {boolean} withGroups */
	constructor(data, withInlined, withGroups) {
		const { ofStack, stack, parent, label } = mergeStacks(data.stacks, labelFrames(data, withInlined, withGroups));
		const inlined = new Uint8Array(label.length);

		for (let call = 0; call < label.length; call++) {
			inlined[call] = label[call] & 1;
			label[call] >>= 1;
		}
		super(parent, label, data.functions.kind.length);
		this.inlined = inlined;
		this.ofStack = ofStack;
		/** One of the stacks of each call. It names the call in a URL. */
		this.stack = stack;
	}
}

/** Each stack's place in the source. */
export const placesOf = remember((/** @type {Data} */ { frames: { place }, stacks: { frame } }) => {
	const places = new Uint32Array(frame.length);

	for (let stack = 0; stack < frame.length; stack++)
		places[stack] = place[frame[stack]];
	return places;
});

/** The tree of unmerged stacks, whose keys are places in the source. */
export const lineTreeOf = remember((/** @type {Data} */ data) =>
	new Tree(data.stacks.caller, placesOf(data), data.frames.place.length));

/** The stacks whose leaf is in a file, on a line that none of their callers is on. So a recursion counts once. */
export const outermostIn = remember((/** @type {Data} */ data, /** @type {number} */ file) => {
	const { repeats } = lineTreeOf(data), { frames, stacks } = data;
	const found = [];

	for (let stack = 1; stack < repeats.length; stack++)
		if (frames.file[stacks.frame[stack]] === file && !repeats[stack])
			found.push(stack);
	return found;
});
