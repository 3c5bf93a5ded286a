// The app: a frame around the page that the address names. With a server, it polls for both every second.

import { render, type VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Frame, Page } from '../../api/blocks.js';
import { currentRoute, hrefOf } from './address.js';
import { Blocks } from './blocks.js';
import { Badges } from './datum.js';
import { isLive, type Loaded, loadFrame, loadPage } from './load-pages.js';
import './frame.css';
import './blocks.css';

const POLL_MS = 1000;
const NOT_FOUND: Page = {
  title: 'Not found',
  trail: [{ text: 'Overview', route: '' }],
  blocks: [{ kind: 'text', text: 'This project has no such page.' }],
};

function App(): VNode {
  const [route, setRoute] = useState(currentRoute);
  const [frame, setFrame] = useState<Frame>();
  const [loaded, setLoaded] = useState<Loaded>();
  const [loadError, setLoadError] = useState('');

  useEffect(() => addEventListener('hashchange', () => setRoute(currentRoute())), []);
  useEffect(() => {
    let [isOpen, timer] = [true, 0];
    let last: Loaded | undefined;
    const poll = async (): Promise<void> => {
      try {
        if (!document.hidden || !last) {
          const [now, newFrame] = await Promise.all([loadPage(route, last), loadFrame()]);
          if (!isOpen) return;
          if (!last) scrollTo(0, 0);
          last = now;
          setLoaded(now);
          setFrame(newFrame);
          setLoadError('');
          document.title = [...new Set([(now.page ?? NOT_FOUND).title, newFrame.title])].join(' · ');
        }
      } catch (error) {
        if (isOpen) setLoadError(error instanceof Error ? error.message : String(error));
      }
      if (isLive && isOpen) timer = setTimeout(poll, POLL_MS);
    };
    void poll();
    return () => {
      isOpen = false;
      clearTimeout(timer);
    };
  }, [route]);

  const body = useMemo(() => loaded && <Body key={loaded.route} page={loaded.page ?? NOT_FOUND} />, [loaded]);
  return (
    <>
      <header>
        <a class="brand" href="#/">
          cmbuild
        </a>
        <nav aria-label="Results">
          {frame?.links.map((link) => (
            <a
              key={link.route}
              href={hrefOf(link.route)}
              aria-current={link.route === route ? 'page' : undefined}
            >
              {link.text}
            </a>
          ))}
        </nav>
        {isLive && frame && !loadError && (
          <span class={`pulse ${frame.activity ? 'busy' : 'quiet'}`}>{frame.activity ?? 'idle'}</span>
        )}
      </header>
      {loadError && (
        <p class="load-error bad" role="alert">
          Not up to date: {loadError}.
        </p>
      )}
      <main data-route={loaded?.route}>
        {body ?? (!loadError && <p class="quiet">Reading the project…</p>)}
      </main>
    </>
  );
}

function Body({ page: { title, trail = [], badges = [], lead, blocks } }: { page: Page }): VNode {
  return (
    <>
      <div class="heading">
        {trail.length > 0 && (
          <nav class="trail" aria-label="Trail">
            {trail.map(({ text, route }) => (
              <a key={route} href={hrefOf(route)}>
                {text}
              </a>
            ))}
          </nav>
        )}
        <div class="titled">
          <h1>{title}</h1>
          <Badges badges={badges} />
        </div>
        {lead && <p class="quiet">{lead}</p>}
      </div>
      <Blocks blocks={blocks} />
    </>
  );
}

render(<App />, document.body.appendChild(document.createElement('div')));
