import { testScenes } from './suite.mjs';

await testScenes('Chromium', ['afterburner', 'explosion', 'contrail', 'reentry', 'grinder'], [['afterburner', 'iterations']]);
