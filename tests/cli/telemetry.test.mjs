// Tests of keyed inputs from CSV files. The parser's own cases are in tests/unit/csv_test.c.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertNear, inspectScene, spawnEmberwake, writeScene } from '../support/programs.mjs';

const makeColumns = (value, csv = 'flight.csv') => ({ csv, time: 't', value });

test('CSV in each encoding of a spreadsheet gives the same values', () => {
  const text = 'Flug 7 – Größe\r\nT;SCHUBGRÖßE\r\n0;0,2\r\n2;0,6\r\n';
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  const files = [text, `\ufeff${text}`, utf16, Buffer.from(utf16).swap16(), Buffer.from(text.replace('–', '\x96'), 'latin1')];
  files.forEach((bytes, i) => writeFileSync(`${i}.csv`, bytes));
  const { effects } = inspectScene({ effects: { ...files.map((_, i) => ({ type: 'plume', response: 0, throttle: makeColumns('schubgröße', `${i}.csv`) })) } }, 1);
  for (const i of files.keys()) assertNear(effects[i].throttle, 0.4, 1e-9);
});

test('noisy telemetry faster than the step rate makes one unbroken trail, except at a repeated time', () => {
  const rows = Array.from({ length: 2001 }, (_, i) => `${i / 1000},${(i * 0.0137).toFixed(2)},${i > 1500 ? 900 : 0},0`);
  rows.splice(1501, 0, '1.5,20.55,900,0');
  writeFileSync('flight.csv', `t,x,y,z\n${rows.join('\n')}`);
  const scene = { bodies: { ship: { position: makeColumns(['x', 'y', 'z']) } }, effects: { streak: { type: 'trail', parent: 'ship', life: 2 } } };
  assert.equal(inspectScene(scene, 1.9).effects.streak.strands, 2);
});

test('CSV path in a preset file is relative to that file, and errors name it', () => {
  mkdirSync('kit');
  writeFileSync('kit/engine.yaml', JSON.stringify({ type: 'plume', throttle: makeColumns('throttle') }));
  writeScene('a.yaml', { effects: { engine: { preset: 'kit/engine.yaml' } } });
  assert.match(spawnEmberwake('check a.yaml').stderr, /^kit\/engine.yaml:1:\d+: kit\/flight.csv: No such file/);
  writeFileSync('kit/flight.csv', 't,throttle\n0,0\n1,80\n');
  const { status, stderr } = spawnEmberwake('check a.yaml');
  assert.equal(status, 2);
  assert.match(stderr, /^kit\/flight.csv:3:2: throttle is 80; it must be from 0 to 1/);
});
