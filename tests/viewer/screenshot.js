// SPDX-License-Identifier: GPL-2.0-only
// screenshot.js PAGE.html FILE.png WIDTHxHEIGHT STATE: a picture of an exported page, for the manual.
// STATE is what follows the # in the viewer's address.
import { resolve } from 'node:path';
import { Tab, launch } from './browser.js';

const [page, file, size, state] = process.argv.slice(2);
const [width, height] = size.split('x').map(Number);
const browser = await launch();

try {
	const tab = await Tab.create(browser, { viewport: { width, height } });

	await tab.open(`file://${resolve(page)}`, state);
	await tab.settle();
	await tab.page.screenshot({ path: file });
	tab.assertNoTrouble();
} finally {
	await browser.close();
}
