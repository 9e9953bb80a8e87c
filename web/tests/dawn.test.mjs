import { testCases } from './suite.mjs';

await testCases('Dawn');
