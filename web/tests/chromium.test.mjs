import { testCases } from './suite.mjs';

await testCases('Chromium');
