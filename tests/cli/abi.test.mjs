// Checks the list of structs whose sizes the create calls compare.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/programs.mjs';

const headerDirectory = join(root, 'include/emberwake');
const readHeader = (name) => readFileSync(join(headerDirectory, name), 'utf8');

test('EW_ABI_STRUCTS lists every public struct of the core library once', () => {
  const coreHeaders = readdirSync(headerDirectory).filter((name) => name !== 'scene.h').map(readHeader).join('');
  // ew_version and ew_abi are exempt: the check itself depends on their layouts, so they never change.
  const declared = coreHeaders.match(/(?<=\b(struct|union) )ew_\w+(?= \{)/g).filter((name) => name !== 'ew_version' && name !== 'ew_abi');
  const listed = readHeader('version.h').match(/(?<=\bX\()ew_\w+/g);
  assert.deepEqual(listed.toSorted(), declared.toSorted());
});
