import { debugViews, qualities, Stage } from '../src/stage.js';
import { applyFlightSettings, getFlightSettings, readScene, sceneNames } from './gallery.js';
import { addOrbitControls } from './orbit.js';

/** @type {(selector: string) => any} */
const getElement = (selector) => document.querySelector(selector);
/** @type {HTMLCanvasElement} */
const canvas = getElement('canvas');
const controls = getElement('form').elements;
const UNITS = /** @type {const} */ ({ throttle: '%', altitude: 'km', speed: 'm/s' });
const SLIDERS = /** @type {(keyof typeof UNITS)[]} */ (Object.keys(UNITS));
/** Playback restarts this many seconds after the scene's `time`. */
const LOOP_SECONDS = 12;

const orbit = { around: 0, above: 0, zoom: 1 };
/** @type {import('./gallery.js').FlightSettings} Only the sliders that the user has moved. */
let flightSettings = {};
/** @type {number | undefined} */
let time;
let isPlaying = !matchMedia('(prefers-reduced-motion)').matches;
let [needsReload, needsRedraw] = [true, true];

/** @param {string} text */
const showMessage = (text) => (getElement('#message').textContent = text);

/** @type {(name: string, choices: string[], selected: string) => void} */
const setOptions = (name, choices, selected) =>
  controls[name].replaceChildren(...choices.map((item) => new Option(item.replaceAll('_', ' '), item, false, item === selected)));

function updateControls() {
  const defaults = getFlightSettings(readScene(controls.scene.value));
  controls.speed.max = (defaults.speed ?? 0) > 1000 ? 30000 : (defaults.speed ?? 0) > 50 || defaults.throttle !== undefined ? 1500 : 50;
  controls.speed.step = controls.speed.max > 50 ? 10 : 1;
  for (const name of SLIDERS) {
    const value = flightSettings[name] ?? defaults[name];
    const text = value === undefined ? 'no engine' : Number.isNaN(value) ? 'animated by the scene' : `${Number(value.toFixed(1))} ${UNITS[name]}`;
    Object.assign(controls[name], { disabled: value === undefined, value: value || 0, ariaValueText: text });
    getElement(`#${name}_text`).value = text;
  }
  controls.pause.textContent = isPlaying ? 'Pause' : 'Play';
}

function resetScene() {
  [flightSettings, time, needsReload] = [{}, undefined, true];
  Object.assign(orbit, { around: 0, above: 0, zoom: 1 });
  history.replaceState(null, '', `#${controls.scene.value}`);
  updateControls();
}

function connectControls() {
  setOptions('scene', sceneNames, location.hash.slice(1));
  setOptions('debug', debugViews, 'none');
  setOptions('quality', qualities.slice(0, -1), 'balanced');
  for (const name of SLIDERS) {
    controls[name].oninput = () => {
      flightSettings[name] = controls[name].valueAsNumber;
      needsReload = true;
      updateControls();
    };
  }
  controls.scene.onchange = controls.revert.onclick = resetScene;
  controls.debug.onchange = controls.quality.onchange = window.onresize = () => (needsReload = true);
  controls.restart.onclick = () => ([time, needsRedraw] = [0, true]);
  controls.pause.onclick = () => {
    isPlaying = !isPlaying;
    updateControls();
  };
  addOrbitControls(canvas, orbit, () => (needsRedraw = true));
  getElement('fieldset').disabled = false;
  updateControls();
}

/** @param {import('../src/world.js').Timings} timings */
function showTimings({ items, ms }) {
  const body = getElement('tbody');
  body.replaceChildren();
  for (const item of [{ label: 'all effects and post-processing', ms }, ...items]) {
    const row = body.insertRow();
    row.insertCell().textContent = item.label.replace('emberwake ', '');
    row.insertCell().textContent = item.ms.toFixed(2);
  }
}

/** @type {(device: GPUDevice, replaces?: Stage) => Promise<Stage>} */
async function loadStage(device, replaces) {
  const width = Math.min(Math.ceil((canvas.clientWidth * devicePixelRatio) / 16) * 16, 1920);
  const options = { width, height: (width * 9) / 16, debug: controls.debug.value, quality: controls.quality.value, timings: true, replaces };
  const stage = await Stage.create(device, applyFlightSettings(readScene(controls.scene.value), flightSettings), options);
  const { help, least: min, most: max } = stage.legend;
  getElement('#legend').textContent = max > 0 ? `${help}. The scale runs from ${min} to ${max}.` : help;
  return stage;
}

/** @param {GPUDevice} device */
async function runFrameLoop(device) {
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext('webgpu'));
  context.configure({ device, format: 'rgba8unorm', usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT });
  /** @type {Stage | undefined} */
  let stage;
  for (let lastFrameMs = 0, lastTimingsMs = -Infinity; ; ) {
    const nowMs = await new Promise(requestAnimationFrame);
    if (needsReload || !stage) {
      [needsReload, needsRedraw] = [false, true];
      stage = await loadStage(device, stage);
    }
    time = time === undefined ? stage.time : time + (isPlaying ? Math.min((nowMs - lastFrameMs) / 1000, 0.1) : 0);
    if (time > stage.time + LOOP_SECONDS) time = 0;
    lastFrameMs = nowMs;
    if (!isPlaying && !needsRedraw) continue;
    needsRedraw = false;
    const texture = stage.draw(time, orbit);
    const { width, height } = texture;
    if (canvas.width !== width) Object.assign(canvas, { width, height });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToTexture({ texture }, { texture: context.getCurrentTexture() }, [width, height]);
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    showMessage('');
    const timings = stage.readTimings();
    if (timings && nowMs - lastTimingsMs > 500) {
      showTimings(timings);
      lastTimingsMs = nowMs;
    }
  }
}

async function startDemo() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw new Error('This gallery needs WebGPU, which this browser does not provide. Try a recent Chrome, Edge, Firefox or Safari, over https.');
  }
  const hasTimer = adapter.features.has('timestamp-query');
  const device = await adapter.requestDevice({ requiredFeatures: hasTimer ? ['timestamp-query'] : [] });
  if (!hasTimer) getElement('caption').textContent = 'This device cannot time its passes.';
  connectControls();
  await Promise.race([runFrameLoop(device), device.lost.then(({ message }) => Promise.reject(new Error(`The GPU was lost; reload the page. ${message}`)))]);
}

startDemo().catch((error) => showMessage(error.message));
