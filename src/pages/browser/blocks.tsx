// Draws blocks. No string in a page is treated as HTML, except in the sandboxed frame.

import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Block, BlockOf } from '../../api/blocks.js';
import { hrefOf, useChoices } from './address.js';
import { Chart } from './chart.js';
import { Badges, textOf, Value } from './datum.js';
import { Diff } from './diff.js';
import { Actions, Form } from './form.js';
import { Graph } from './graph.js';
import { Plot } from './plot.js';
import { Table } from './table.js';

const FRAME_STYLE = `body { margin: 0; font: 13px/18px system-ui, sans-serif } img { max-width: 100% }
table { border-collapse: collapse; border: 0 } td, th { border: 0; border-bottom: 1px solid #8884; padding: 3px 9px;
text-align: right; white-space: nowrap }`;

/** A block's key is its kind and title, so that a table stays sorted when other blocks are added or removed. */
export function Blocks({ blocks }: { blocks: readonly Block[] }): VNode {
  const seen = new Map<string, number>();
  const keyOf = (block: Block): string => {
    const name = `${block.kind} ${'title' in block ? block.title : ''}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return `${name} ${seen.get(name)}`;
  };
  return (
    <>
      {blocks.map((block) => (
        <BlockView key={keyOf(block)} block={block} />
      ))}
    </>
  );
}

function BlockView({ block }: { block: Block }): VNode {
  switch (block.kind) {
    case 'text':
      return <p class={`prose ${block.tone ?? ''}`}>{block.text}</p>;
    case 'answer':
      return <p class="answer">{block.text}</p>;
    case 'terms':
      return <Terms {...block} />;
    case 'links':
      return (
        <p class="links">
          {block.label && <span class="quiet">{block.label}</span>}
          {block.links.map((link) => (
            <span key={textOf(link)}>
              <Value datum={link} />
            </span>
          ))}
        </p>
      );
    case 'actions':
      return <Actions {...block} />;
    case 'list':
      return (
        <ol class="prose">
          {block.items.map((item) => (
            <li key={item}>{item}</li>
          ))}
        </ol>
      );
    case 'facts':
      return <Facts {...block} />;
    case 'figures':
      return <Figures {...block} />;
    case 'table':
      return <Table {...block} />;
    case 'code':
      return <Code {...block} />;
    case 'diff':
      return <Diff {...block} />;
    case 'image':
      return <img class="picture" src={`data:${block.type};base64,${block.base64}`} alt={block.label} />;
    case 'html':
      return <Sandboxed {...block} />;
    case 'bars':
    case 'parity':
      return <Chart block={block} />;
    case 'plot':
      return <Plot {...block} />;
    case 'graph':
      return <Graph {...block} />;
    case 'progress':
      return (
        <label class="progress card">
          {block.label}
          <progress value={block.done} max={block.total || 1} />
        </label>
      );
    case 'form':
      return <Form {...block} />;
    case 'section':
      return <Section {...block} />;
    case 'row':
      return (
        <div class="row">
          <Blocks blocks={block.blocks} />
        </div>
      );
    case 'tabs':
      return <Tabs {...block} />;
  }
}

function Facts({ facts }: BlockOf<'facts'>): VNode {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value !== null && value !== '')
        .map(([label, value, unit]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              <Value datum={value} unit={unit} />
            </dd>
          </div>
        ))}
    </dl>
  );
}

function Terms({ terms }: BlockOf<'terms'>): VNode {
  return (
    <dl class="terms">
      {terms.map(([term, meaning]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}

function Figures({ figures }: BlockOf<'figures'>): VNode {
  return (
    <div class="figures">
      {figures.map(({ label, value, unit, note, route }) => (
        <a
          key={`${label} ${value}`}
          class="figure card"
          href={route === undefined ? undefined : hrefOf(route)}
        >
          <span class="quiet">{label}</span>
          <strong>{textOf(value, unit) || '–'}</strong>
          {note && <small class="quiet">{note}</small>}
        </a>
      ))}
    </div>
  );
}

function Code({ text, tone, follow }: BlockOf<'code'>): VNode {
  const element = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (follow && isAtEnd.current && text) element.current?.scrollTo(0, element.current.scrollHeight);
  }, [text, follow]);
  const trackScroll = ({
    currentTarget: { scrollTop, clientHeight, scrollHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 20;
  };
  return (
    <pre ref={element} class={tone} onScroll={trackScroll}>
      {text}
    </pre>
  );
}

/** Untrusted HTML in a frame. The height is estimated, since a sandboxed frame's content cannot be measured. */
function Sandboxed({ html, label }: BlockOf<'html'>): VNode {
  const parts = /float: *left|inline-block/i.test(html) ? html.split(/<\/table>/i) : [html];
  const lines = parts.reduce(
    (most, part) => Math.max(most, part.match(/<(tr|p|br|li|h\d)\b/gi)?.length ?? 0),
    0,
  );
  const height = /<(img|svg)\b/i.test(html) ? 400 : Math.min(480, 25 * lines + (parts.length > 1 ? 60 : 30));
  // The content security policy blocks loads, but not the preconnects and DNS prefetches that these tags cause.
  const inert = html.replace(/<(?=(link|meta|base|iframe|frame|a|area)[\s/>])/gi, '<no-');
  const head = `<!doctype html><meta name="color-scheme" content="light dark"><style>${FRAME_STYLE}</style>`;
  return (
    <iframe sandbox="" loading="lazy" title={label} srcdoc={head + inert} style={{ height: `${height}px` }} />
  );
}

function Section({ title, badges = [], look, anchor, blocks }: BlockOf<'section'>): VNode {
  const element = useRef<HTMLElement>(null);
  const isWanted = useChoices()[0].get('at') === anchor;
  useEffect(() => {
    if (isWanted) element.current?.scrollIntoView();
  }, [isWanted]);
  const [isOpen, setOpen] = useState(false);
  const heading = (
    <div class="titled">
      <h2>{title}</h2>
      <Badges badges={badges} />
    </div>
  );
  if (look !== 'folded')
    return (
      <section ref={element} class={look ?? 'card'}>
        {heading}
        <Blocks blocks={blocks} />
      </section>
    );
  return (
    <details class="card" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{heading}</summary>
      <section>{isOpen && <Blocks blocks={blocks} />}</section>
    </details>
  );
}

function Tabs({ tabs }: BlockOf<'tabs'>): VNode {
  const [choices, choose] = useChoices();
  const anchor = choices.get('at');
  const shown =
    tabs.find(({ title }) => choices.has('tab', title)) ??
    tabs.find(({ blocks }) => anchor !== null && holdsAnchor(blocks, anchor)) ??
    tabs[0];
  const show = (wanted: string): void =>
    choose((next) => {
      for (const { title } of tabs) next.delete('tab', title);
      next.append('tab', wanted);
    });
  return (
    <section>
      <div class="tabs" role="tablist">
        {tabs.map(({ title }) => (
          <button
            key={title}
            type="button"
            role="tab"
            aria-selected={title === shown?.title}
            onClick={() => show(title)}
          >
            {title}
          </button>
        ))}
      </div>
      <Blocks key={shown?.title} blocks={shown?.blocks ?? []} />
    </section>
  );
}

function holdsAnchor(blocks: readonly Block[], anchor: string): boolean {
  return blocks.some((block) => {
    if (block.kind === 'tabs') return block.tabs.some((tab) => holdsAnchor(tab.blocks, anchor));
    return (
      'blocks' in block &&
      (('anchor' in block && block.anchor === anchor) || holdsAnchor(block.blocks, anchor))
    );
  });
}
