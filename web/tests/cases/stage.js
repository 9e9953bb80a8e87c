import { Stage } from '../../src/stage.js';
import { readImage, withDevice } from './support.js';

let stage;

export const renderScene = (yaml, options) =>
  withDevice(async (device) => {
    stage = await Stage.create(device, yaml, { ...options, replaces: stage });
    return (await readImage(device, stage.draw())).pixels.flat();
  });
