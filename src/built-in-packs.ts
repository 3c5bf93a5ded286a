// Hands the packs of rules/ to the engine. Only entry files import this.

import { usePacks } from './api/pack-registry.js';

usePacks(async () => (await import('../rules/index.js')).packs);
