// The files that draw the pages in a browser. scripts/build.js bundles them from browser/.

import { readFileSync } from 'node:fs';

export const ASSETS = { 'app.js': 'text/javascript', 'app.css': 'text/css' } as const;

/** Allows nothing from another origin. Frames of untrusted HTML inherit it, and they need inline styles. */
export function contentSecurityPolicy(origin: string): string {
  return [
    "default-src 'none'",
    `script-src ${origin}`,
    `style-src ${origin} 'unsafe-inline'`,
    'img-src data:',
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
}

export function readAsset(name: string): Buffer {
  return readFileSync(new URL(`./assets/${name}`, import.meta.url));
}

/** `head` is more markup for the head. */
export function indexHtml(head = ''): string {
  const icon = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><rect width='16' height='16' rx='4' fill='%232f6fdd'/></svg>`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${head}<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="same-origin">
<title>cmbuild</title>
<link rel="icon" href="data:image/svg+xml,${icon}">
<link rel="stylesheet" href="assets/app.css">
<script defer src="assets/app.js"></script>
</head>
<body><noscript>These pages need JavaScript.</noscript></body>
</html>
`;
}
