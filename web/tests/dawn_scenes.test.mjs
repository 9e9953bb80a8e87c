import { runEmberwake } from '../../tests/support/programs.mjs';
import { testScenes } from './suite.mjs';

const listNames = (kind) => runEmberwake(`list ${kind}`).trim().split('\n');
await testScenes('Dawn', listNames('scenes'), listNames('views').filter((view) => view !== 'none').map((view) => ['breakup', view]));
