import { testCases } from './suite.mjs';

await testCases('Chromium', ['three_integration.js']);
