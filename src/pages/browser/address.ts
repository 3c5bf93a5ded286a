// The address of a page: `#/ROUTE?CHOICES`. The choices are its tabs, filters, sorting and place, so that Back and reload keep them.

import { useEffect, useState } from 'preact/hooks';

/** Sent when a choice is made. The browser sends `hashchange` only when a link is followed. */
const CHOSEN = 'choice';

export function hrefOf(route: string, anchor?: string): string {
  const path = encodeURIComponent(route).replace(/%(2F|3A|3D|2C)/g, decodeURIComponent);
  // From a link to this same page, the other choices stay, but not a tab that would hide the anchor.
  const choices = route === currentRoute() && anchor !== undefined ? currentChoices() : new URLSearchParams();
  choices.delete('tab');
  if (anchor !== undefined) choices.set('at', anchor);
  return `#/${path}${choices.size > 0 ? `?${choices}` : ''}`;
}

export function currentRoute(): string {
  const [written = ''] = location.hash.slice(2).split('?');
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

function currentChoices(): URLSearchParams {
  return new URLSearchParams(location.hash.split('?')[1]);
}

/** The choices, and a way to change them that adds nothing to the browser's history. */
export function useChoices(): [URLSearchParams, (change: (choices: URLSearchParams) => void) => void] {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const stop = new AbortController();
    for (const name of ['hashchange', CHOSEN])
      addEventListener(name, () => setHash(location.hash), { signal: stop.signal });
    return () => stop.abort();
  }, []);
  return [currentChoices(), choose];
}

function choose(change: (choices: URLSearchParams) => void): void {
  const choices = currentChoices();
  choices.delete('at');
  change(choices);
  const [path] = location.hash.split('?');
  history.replaceState(null, '', `${path || '#/'}${choices.size > 0 ? `?${choices}` : ''}`);
  dispatchEvent(new Event(CHOSEN));
}
