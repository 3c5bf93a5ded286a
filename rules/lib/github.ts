// GitHub's REST API.

import { Fault, type Value, type Workspace } from '../../src/index.js';
import { Busy, request } from './http.js';
import { serviceAccess } from './service-access.js';

const SERVICE = { address: 'https://api.github.com', variable: 'GITHUB_API_URL' };

/** Gives null for a missing or blocked resource. GitHub Actions also sets GITHUB_API_URL. */
export function fromGitHub(workspace: Workspace, path: string, perMinute?: number): Promise<Value> {
  const { base, key: token } = serviceAccess(workspace, SERVICE, ['GITHUB_TOKEN', 'GH_TOKEN']);
  return request({
    service: 'GitHub',
    url: `${base}/${path}`,
    headers: { accept: 'application/vnd.github+json', ...(token && { authorization: `Bearer ${token}` }) },
    signal: workspace.signal,
    perMinute: perMinute && (token ? 3 : 1) * perMinute,
    async read(response) {
      const { status, headers } = response;
      const text = await response.text();
      if (status === 403 && (headers.get('x-ratelimit-remaining') === '0' || /rate limit/i.test(text))) {
        const reset = Number(headers.get('x-ratelimit-reset') ?? Number.NaN) - Date.now() / 1000;
        throw new Busy(429, headers.get('retry-after') ?? String(Math.max(1, Math.ceil(reset)) || 60));
      }
      if ([404, 410, 451].includes(status)) return null;
      if (status === 401) throw new Fault('GitHub refused the token in GITHUB_TOKEN');
      if (!response.ok)
        throw new Fault(`GitHub answered ${status}: ${text.replace(/\s+/g, ' ').slice(0, 200)}`);
      try {
        return JSON.parse(text);
      } catch {
        throw new Fault('GitHub sent an answer that is not JSON');
      }
    },
  });
}
