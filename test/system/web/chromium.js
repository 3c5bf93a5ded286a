// The pages in a real Chromium. A test fails if its page throws, asks for another origin, or runs an untrusted script.

import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { after } from 'node:test';
import { chromium } from 'playwright-core';
import { needs } from '../../rig.js';

export const BROWSER = needs('chromium', '--version');
export const SCREENS = { phone: { width: 390, height: 844 }, desktop: { width: 1280, height: 720 } };
/** A folder for a picture of each view, light and dark, wide and narrow. */
const PICTURES = process.env.CMBUILD_TEST_PICTURES;

let launching;
after(async () => (await launching)?.close());

export async function open(t, url) {
  launching ??= chromium.launch({
    executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim(),
    args: ['--disable-quic'],
  });
  const page = await (await launching).newPage();
  page.setDefaultTimeout(90_000);
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('dialog', (dialog) => troubles.push('a script ran') && dialog.dismiss());
  const home = url.replace(/(index\.html)?[?#].*|index\.html$/, '');
  page.on('requestfinished', (request) => request.url().startsWith(home) || troubles.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(url);
  return page;
}

/** Waits for a text, and checks that the page fits a phone. */
export async function shows(page, name, text) {
  await page.getByText(text).first().waitFor();
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 900 });
    await page.waitForFunction((most) => document.documentElement.scrollWidth <= most, width);
    for (const colorScheme of PICTURES ? ['dark', 'light'] : []) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(300);
      await page.screenshot({ path: `${PICTURES}/${name}-${width}-${colorScheme}.png`, fullPage: true });
    }
  }
}

/** Clicks the link, and gives the name and the text of the file that is saved. */
export async function download(page, name) {
  const [saved] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name }).click(),
  ]);
  return [saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')];
}

export async function assertInSight(page, locator) {
  const { x, y, width, height } = await locator.boundingBox();
  const screen = page.viewportSize();
  assert.ok(
    x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height,
    `${locator} is at ${[x, y, width, height]} on a screen of ${screen.width} by ${screen.height}`,
  );
}

/** The text of each cell of the first table. */
export function rowsOf(page) {
  return page
    .locator('tbody')
    .first()
    .locator('tr')
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}
