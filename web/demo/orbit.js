/** @typedef {{ around: number, above: number, zoom: number }} Orbit */

/** @type {Record<string, [number, number, number]>} */
const KEY_INPUTS = {
  ArrowLeft: [-5, 0, 1], ArrowRight: [5, 0, 1], ArrowUp: [0, 5, 1], ArrowDown: [0, -5, 1],
  '+': [0, 0, 0.9], '=': [0, 0, 0.9], '-': [0, 0, 1 / 0.9],
};

/** @type {(canvas: HTMLCanvasElement, orbit: Orbit, onChange: () => void) => void} */
export function addOrbitControls(canvas, orbit, onChange) {
  /** @type {(event: Event, around: number, above: number, zoom: number) => void} */
  const applyInput = (event, around, above, zoom) => {
    event.preventDefault();
    orbit.around += around;
    orbit.above = Math.max(-90, Math.min(90, orbit.above + above));
    orbit.zoom = Math.max(0.05, Math.min(50, orbit.zoom * zoom));
    onChange();
  };
  canvas.addEventListener('pointerdown', ({ pointerId }) => canvas.setPointerCapture(pointerId));
  canvas.addEventListener('pointermove', (event) => event.buttons && applyInput(event, -0.3 * event.movementX, 0.3 * event.movementY, 1));
  canvas.addEventListener('wheel', (event) => applyInput(event, 0, 0, 1.1 ** Math.sign(event.deltaY)), { passive: false });
  canvas.addEventListener('keydown', (event) => event.key in KEY_INPUTS && !event.ctrlKey && !event.metaKey && applyInput(event, ...KEY_INPUTS[event.key]));
}
