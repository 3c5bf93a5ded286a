// Loads pages from a server, or from the scripts of a static report.

import type { Frame, Page } from '../../api/blocks.js';

declare global {
  interface Window {
    /** Set by a static report. `firsts` has the first route in each of its scripts. */
    cmbuild?: { frame: Frame; firsts: string[]; pages: Map<string, Page> };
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

/** POSTs if there is a body. An error response is thrown, with the server's message. */
export async function fetchJson<Answer>(path: string, body?: object): Promise<Answer> {
  const posting = body && {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, posting).catch(() => {
    throw new Error('the server does not answer');
  });
  const answer = await response.json();
  if (!response.ok) throw new Error([answer.error, answer.fix].filter(Boolean).join('. '));
  return answer;
}

export function hrefOf(route: string): string {
  return `#/${encodeURIComponent(route).replace(/%(2F|3A|3D|2C)/g, decodeURIComponent)}`;
}

export function currentRoute(): string {
  const written = location.hash.slice(2);
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

function runScript(src: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const onerror = (): void => reject(new Error(`${src} is missing. Keep the report's folder whole`));
    document.head.append(Object.assign(document.createElement('script'), { src, onload: resolve, onerror }));
  });
}
