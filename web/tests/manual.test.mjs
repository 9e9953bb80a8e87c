import { testManual } from './suite.mjs';

await testManual();
