#!/usr/bin/env node

// The program: runs main.ts from its bundle.

import bundles = require('../bundles.cjs');

const { runProgram } = bundles.loadBundle('startup')['src/cli/main.js'] as typeof import('./main.js');
void runProgram();
