// SPDX-License-Identifier: GPL-2.0-only
// Makes requests to runsa -serve. The token is kept in the tab's session storage, which belongs to one port, and
// is sent only as a header. So no address, link or saved page has it, and no other site can have it sent.
import { element } from './dom.js';

const TOKEN_KEY = 'runsa-token';

/** How long a new tab waits for another to pass it the token, in milliseconds. */
const SHARING_TIMEOUT = 3000;

/** How long a browser may take to begin saving a download. */
const DOWNLOAD_TIMEOUT = 60000;

let serverToken = '';

/** @param {string} token */
function keepToken(token) {
	serverToken = token;
	try {
		sessionStorage.setItem(TOKEN_KEY, token);
	} catch {
		// Where storage is blocked, the token lasts as long as the page.
	}
}

function storedToken() {
	try {
		return sessionStorage.getItem(TOKEN_KEY);
	} catch {
		return null;
	}
}

function takeTokenFromAddress() {
	const address = new URL(location.href), token = address.searchParams.get('token');

	address.searchParams.delete('token');
	if (token !== null)
		history.replaceState(history.state, '', address);
	return token;
}

/**
 * Finds the token. A link that is opened in a new tab starts without storage, so such a tab asks the others of
 * this origin, with an empty message. If the answer comes after the timeout, the page is reloaded.
 */
export async function connect() {
	const tabs = new BroadcastChannel(TOKEN_KEY);
	const isOver = AbortSignal.timeout(SHARING_TIMEOUT);

	keepToken(takeTokenFromAddress() ?? storedToken() ?? '');
	await new Promise((resolve) => {
		isOver.addEventListener('abort', resolve);
		tabs.addEventListener('message', ({ data }) => {
			if (serverToken && !data) {
				tabs.postMessage(serverToken);
			} else if (data && !serverToken) {
				keepToken(data);
				resolve(null);
				if (isOver.aborted && storedToken())
					location.reload();
			}
		});
		if (serverToken)
			resolve(null);
		else
			tabs.postMessage('');
	});
}

/** Returns the reply's text, or throws it as an error. @param {string} method @param {string} address */
export async function askServer(method, address) {
	const headers = new Headers(serverToken ? { Authorization: `Bearer ${serverToken}` } : {});
	const response = await fetch(address, { method, headers }).catch(() => {
		throw new Error('runsa -serve does not answer; start it again');
	});
	const text = await response.text();

	if (!response.ok)
		throw new Error(text);
	return text;
}

/** @param {string[]} names of one result, or of two to compare */
export function viewAddress(names) {
	return `/view?${new URLSearchParams(names.map((name) => ['r', name]))}`;
}

/** @param {string[]} names */
async function download(names) {
	const page = new Blob([await askServer('GET', viewAddress(names))], { type: 'text/html' });
	const href = URL.createObjectURL(page);

	element('a', { href, download: `${names.join('-')}.html` }).click();
	setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIMEOUT);
}

/**
 * A link that saves the page of -export html.
 * @param {string[]} names @param {(error: Error) => void} onError
 */
export function downloadLink(names, onError) {
	const link = element('a', { 'href': viewAddress(names), 'data-key': `download ${names}`,
		'title': 'Save as one file, which needs no server' }, 'Download');

	link.addEventListener('click', (event) => {
		event.preventDefault();
		download(names).catch(onError);
	});
	return link;
}
