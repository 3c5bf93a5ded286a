// Loads pages from a server, or from the scripts of a static report.

import type { Frame, Page } from '../../api/blocks.js';

declare global {
  interface Window {
    /** Set by a static report. `firsts` has the first route in each of its scripts. */
    cmbuild?: { frame: Frame; firsts: string[]; pages: Map<string, Page>; files: Map<string, string> };
  }
}

export interface Loaded {
  readonly route: string;
  readonly version: string;
  /** Null if there is none at this route. */
  readonly page: Page | null;
}

export const isLive = window.cmbuild === undefined;

export async function loadFrame(): Promise<Frame> {
  return window.cmbuild?.frame ?? fetchJson('pages/frame');
}

/** Returns `last` itself if the page has not changed. */
export async function loadPage(route: string, last: Loaded | undefined): Promise<Loaded> {
  const report = window.cmbuild;
  if (report) {
    if (!report.pages.has(route))
      await runScript(`pages/${report.firsts.findLastIndex((first) => first <= route)}.js`);
    return { route, version: '', page: report.pages.get(route) ?? null };
  }
  const { version, page } = await fetchJson<Loaded>(
    `pages/page?${new URLSearchParams({ route, have: last?.version ?? '' })}`,
  );
  return version === last?.version ? last : { route, version, page };
}

/** An error response is thrown, with the server's message. */
export async function fetchJson<Answer>(path: string, method = 'GET', body?: object): Promise<Answer> {
  const content = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(path, { method, ...content }).catch(() => {
    throw new Error('the server does not answer');
  });
  const answer = await response.json();
  if (!response.ok) throw new Error([answer.error, answer.fix].filter(Boolean).join('. '));
  return answer;
}

/** A static report holds each file as a script. */
export async function saveFromReport(address: string, name: string): Promise<void> {
  await runScript(`${address}.js`);
  const bytes = Uint8Array.from(atob(window.cmbuild?.files.get(address) ?? ''), (each) => each.charCodeAt(0));
  window.cmbuild?.files.delete(address);
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
}

function runScript(src: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const onerror = (): void => reject(new Error(`${src} is missing. Keep the report's folder whole`));
    document.head.append(Object.assign(document.createElement('script'), { src, onload: resolve, onerror }));
  });
}
