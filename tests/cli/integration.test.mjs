// Tests of fog, glass, the sky and physical light units, through the CLI.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, makeParticles, readImage, runEmberwake, writeScene } from '../support/programs.mjs';

/** Renders `scene` at 33x33 and returns the decoded image. */
function renderScene(scene, file) {
  writeScene('a.yaml', { time: 0.5, ...scene });
  runEmberwake(`render a.yaml -o ${file} --size 33x33`);
  return readImage(file);
}

test('a pane and fog both attenuate the effect behind them', () => {
  const disc = { burst: 1, life: 9, speed: 0, sprite: 'disc', blend: 'alpha', position: [0, 0, -1000], size: 200, color: [1, 0, 0] };
  const { at } = renderScene({
    gravity: [0, 0, 0],
    background: [0, 0, 0],
    fog: { color: [0.5, 0.6, 0.7], density: 0.001 },
    camera: { position: [0, 0, 0], target: [0, 0, -1] },
    bodies: { pane: { box: [4, 4, 0.01], position: [0, 0, -1], color: [0, 0, 0], opacity: 0.5 } },
    effects: { disc: makeParticles(disc) },
  }, 'a.exr');
  [0.684, 0.379, 0.442].forEach((expected, channel) => assertNear(at(16, 16)[channel], expected / 2, 0.02));
});

test('a sun of 90,000 with the matching exposure gives the image of a sun of 1', () => {
  const [relative, physical] = [1, 90000].map((brightness) => renderScene({
    background: 'sky',
    sun: { elevation: 3, brightness },
    post: { exposure: 1 / brightness },
    ground: {},
    camera: { position: [0, 3, 14], target: [0, 2, 0] },
    effects: { fire: makeParticles({ preset: 'fire', prewarm: 3, scale: 2 }) },
  }, `${brightness}.png`));
  assert.ok(relative.at(16, 20)[0] > 200 && relative.at(16, 24)[0] > relative.at(0, 24)[0] + 10);
  for (let index = 0; index < 33 * 33; index++) {
    const position = [index % 33, Math.floor(index / 33)];
    relative.at(...position).forEach((value, channel) => assert.ok(Math.abs(value - physical.at(...position)[channel]) <= 1));
  }
});
