// A form that starts a job, and buttons that act on one.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { BlockOf } from '../../api/blocks.js';
import { hrefOf } from './address.js';
import { fetchJson } from './load-pages.js';

export function Form({ fields, buttons }: BlockOf<'form'>): VNode {
  const [errorText, setErrorText] = useState('');
  const submit = async (event: SubmitEvent & { currentTarget: HTMLFormElement }): Promise<void> => {
    event.preventDefault();
    const given = [...new FormData(event.currentTarget)]
      .map(([name, value]) => [name, String(value).trim()])
      .filter(([, value]) => value !== '');
    const blank = fields.find(({ name, required }) => required && !given.some(([each]) => each === name));
    if (blank) return setErrorText(`Fill in the field "${blank.label}", as in ${blank.example}.`);
    try {
      const { id } = await fetchJson<{ id: string }>(
        event.submitter?.dataset.path ?? '',
        'POST',
        Object.fromEntries(given),
      );
      location.hash = hrefOf(`job/${id}`);
    } catch (error) {
      setErrorText(error instanceof Error ? error.message : String(error));
    }
  };
  return (
    <form class="card" noValidate onSubmit={submit}>
      {fields.map(({ name, label, example, required }) => (
        <label key={name}>
          <span>
            {label} {!required && <span class="quiet">(optional)</span>}
          </span>
          <input name={name} placeholder={example} required={required} spellcheck={false} />
        </label>
      ))}
      {errorText && (
        <p class="prose bad" role="alert">
          {errorText}
        </p>
      )}
      <div class="choices">
        {buttons.map(({ label, description, path }) => (
          <div key={path}>
            <button type="submit" data-path={path}>
              {label}
            </button>
            <small class="quiet">{description}</small>
          </div>
        ))}
      </div>
    </form>
  );
}

export function Actions({ actions }: BlockOf<'actions'>): VNode {
  const [errorText, setErrorText] = useState('');
  return (
    <p class="links">
      {actions.map(({ label, method, path, route }) => (
        <button
          key={label}
          type="button"
          onClick={() =>
            fetchJson(path, method).then(
              () => location.assign(hrefOf(route)),
              (error) => setErrorText(error.message),
            )
          }
        >
          {label}
        </button>
      ))}
      {errorText && (
        <span class="bad" role="alert">
          {errorText}
        </span>
      )}
    </p>
  );
}
