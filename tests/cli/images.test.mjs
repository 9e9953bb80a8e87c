// Tests of the image formats that sprites accept, and of the pixel format of videos.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { crc32 } from 'node:zlib';
import { assertClose, importAsset, splitIntoGroups, writeImage } from '../support/assets.mjs';
import { makeParticles, readImage, runEmberwake, spawnEmberwake, writeScene } from '../support/programs.mjs';

// The quadrants of a 64x32 image, in reading order.
const COLORS = [[200, 40, 40, 255], [40, 200, 40, 128], [40, 40, 200, 255], [128, 128, 128, 255]];
const OPAQUE = COLORS.map((color) => color.with(3, 255));
const GRAYS = [20, 90, 160, 230].map((level) => [level, level, level, 255]);
const writeQuadrants = (file, colors, options = '') => writeImage(file, 64, 32, (x, y) => colors[(x >> 5) + 2 * (y >> 4)], options.split(' ').filter(Boolean));

function assertQuadrants(file, expected, tolerance, size = [64, 32]) {
  const { width, height, pixels } = importAsset('image', file);
  assert.deepEqual([width, height], size, file);
  const rows = splitIntoGroups(splitIntoGroups(pixels, 4), width);
  assertClose([0, 1, 2, 3].map((i) => rows[(1 + (i & 2)) * height / 4][(1 + 2 * (i & 1)) * width / 4]), expected, tolerance, file);
}

test('U51: each image format and pixel layout decodes to the same colors', () => {
  const cases = [
    ['a.png', COLORS, 0], ['16.png', COLORS, 1, '-pix_fmt rgba64be'], ['gray.png', GRAYS, 1, '-pix_fmt gray16be'],
    ['a.jpg', OPAQUE, 4, '-q:v 1'], ['a.tga', COLORS, 0], ['raw.TGA', OPAQUE, 0, '-pix_fmt bgr24 -rle 0'], ['gray.tga', GRAYS, 1, '-pix_fmt gray'],
    ['16.tga', OPAQUE, 8, '-pix_fmt rgb555le'], ['a.webp', COLORS, 0, '-lossless 1'], ['lossy.webp', COLORS, 5, '-quality 95'],
    ['a.bmp', OPAQUE, 0, '-pix_fmt bgr24'], ['a.tiff', COLORS, 0],
    ...['png', 'tga', 'gif'].map((format) => [`palette.${format}`, OPAQUE, 0, '-vf split[a][b];[a]palettegen[p];[b][p]paletteuse']),
  ];
  for (const [file, colors, tolerance, options] of cases) {
    writeQuadrants(file, colors, options);
    assertQuadrants(file, colors, tolerance);
  }
  // GraphicsMagick's conversion to CMYK is reversible only for these colors.
  const saturated = [[255, 40, 90, 255], [40, 255, 0, 255], [255, 255, 255, 255], [0, 0, 0, 255]];
  writeQuadrants('saturated.png', saturated, '-pix_fmt rgb24');
  const conversions = [
    ['a.bmp -interlace line', 'progressive.JPEG', OPAQUE], ['saturated.png -colorspace CMYK', 'cmyk.jpg', saturated],
    ['gray.png -type Grayscale', 'gray.jpg', GRAYS], ['a.png -interlace line', 'interlaced.png', COLORS],
  ];
  for (const [source, file, colors] of conversions) {
    execFileSync('gm', ['convert', ...source.split(' '), '-quality', '95', file]);
    assertQuadrants(file, colors, 4);
  }
  copyFileSync('a.jpg', 'misnamed.png');
  assertQuadrants('misnamed.png', OPAQUE, 4);
});

test('TGA origin, EXIF orientation and PNG gamma are applied', () => {
  writeQuadrants('a.tga', COLORS);
  const tga = readFileSync('a.tga');
  writeFileSync('a.tga', tga.with(17, tga[17] ^ 0x20));
  assertQuadrants('a.tga', [2, 3, 0, 1].map((i) => COLORS[i]), 0);

  writeQuadrants('a.jpg', OPAQUE, '-q:v 1');
  const jpeg = readFileSync('a.jpg');
  for (const [orientation, order] of [[2, [1, 0, 3, 2]], [3, [3, 2, 1, 0]], [5, [0, 2, 1, 3]], [6, [2, 0, 3, 1]], [8, [1, 3, 0, 2]]]) {
    const exif = Buffer.from(`ffe10022 457869660000 4d4d002a00000008 0001 0112000300000001000${orientation}0000 00000000`.replaceAll(' ', ''), 'hex');
    writeFileSync('a.jpg', Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]));
    assertQuadrants('a.jpg', order.map((i) => OPAQUE[i]), 4, orientation > 4 ? [32, 64] : [64, 32]);
  }

  writeQuadrants('a.png', GRAYS);
  const png = readFileSync('a.png');
  const linearGamma = Buffer.from('\0\0\0\x04gAMA\0\x01\x86\xa0\0\0\0\0', 'latin1');
  linearGamma.writeUInt32BE(crc32(linearGamma.subarray(4, 12)), 12);
  writeFileSync('a.png', Buffer.concat([png.subarray(0, 33), linearGamma, png.subarray(33)]));
  assertQuadrants('a.png', GRAYS.map((color) => color.map((level) => 255 * (level / 255) ** (1 / 2.2))), 1);
});

test('TGA keeps the alpha of a palette or a gray image, and ignores padding', () => {
  const cases = [
    [{ type: 1, depth: 8, descriptor: 8, palette: [1, 2, 3, 10, 4, 5, 6, 200] }, [1, 0], [6, 5, 4, 200, 3, 2, 1, 10]],
    [{ type: 11, depth: 16, descriptor: 8 }, [0x81, 50, 10], [50, 50, 50, 10, 50, 50, 50, 10]],
    [{ type: 2, depth: 32, descriptor: 0 }, [1, 2, 3, 0, 4, 5, 6, 0], [3, 2, 1, 255, 6, 5, 4, 255]],
    [{ type: 2, depth: 32, descriptor: 0x10 }, [1, 2, 3, 0, 4, 5, 6, 9], [6, 5, 4, 9, 3, 2, 1, 0]],
  ];
  for (const [{ type, depth, descriptor, palette = [] }, data, expected] of cases) {
    const header = [0, Math.sign(palette.length), type, 0, 0, palette.length / 4, 0, 32, 0, 0, 0, 0, 2, 0, 1, 0, depth, descriptor];
    writeFileSync('a.tga', Buffer.from([...header, ...palette, ...data]));
    assert.deepEqual(importAsset('image', 'a.tga').pixels, expected);
  }
});

const writeSprites = (files) => writeScene('a.yaml', {
  camera: { position: [0, 0, 10], target: [0, 0, 0] },
  effects: Object.fromEntries(files.map((sprite, i) => [`s${i}`, makeParticles({ burst: 1, size: 3, sprite, position: [4 * i - 6, 0, 0] })])),
});

test('U51: JPEG, TGA and WebP sprites draw like a PNG sprite', () => {
  const files = ['a.png', 'a.JPG', 'a.tga', 'a.webp'];
  for (const file of files) writeImage(file, 16, 16, () => [255, 188, 0, 255]);
  writeSprites(files);
  runEmberwake('render a.yaml -o a.exr --size 64x24');
  const { at } = readImage('a.exr');
  for (const x of [12, 25, 38, 51]) assertClose(at(x, 12), [1, 0.5, 0], 0.03);
});

test('sprite file that is damaged, too large, or neither an image nor a mesh is refused with its cause', () => {
  for (const format of ['png', 'jpg', 'tga', 'webp']) {
    writeImage(`cut.${format}`, 64, 64, (x, y) => [4 * x, 4 * y, (x * y) % 256, 255]);
    const bytes = readFileSync(`cut.${format}`);
    writeFileSync(`cut.${format}`, bytes.subarray(0, 0.7 * bytes.length));
  }
  writeImage('wide.jpg', 4098, 2, () => [0, 0, 0, 255]);
  copyFileSync('wide.jpg', 'photo.bak');
  for (const file of ['notes.txt', 'notes.png']) writeFileSync(file, 'These are notes.\n');
  const cases = [
    ...['png', 'jpg', 'tga', 'webp'].map((format) => [`cut.${format}`, /cannot read the image '.*': the file is damaged/]),
    ['wide.jpg', /it is 4098x2, which exceeds 4096 pixels/],
    ['notes.txt', /it is neither a mesh .* nor an image/],
    ['notes.png', /it is not a PNG, JPEG, WebP, TGA/],
    ['photo.bak', /it is an image, but/],
    ['absent.webp', /'absent\.webp': No such file/],
  ];
  for (const [file, expected] of cases) {
    writeSprites([file]);
    const { status, stderr } = spawnEmberwake('check a.yaml');
    assert.match(stderr, /^a\.yaml:1:\d+: [^\n]*\n$/);
    assert.match(stderr, expected);
    assert.equal(status, 2);
  }
});

test('U51: video of odd size is 4:2:0 with color tags, and repeats its last row and column', () => {
  writeScene('a.yaml', { background: [0.5, 0.05, 0.02] });
  runEmberwake('render a.yaml -o a.png --size 8x8');
  const expected = readImage('a.png').at(4, 4);
  for (const [file, size, paddedSize] of [['a.mp4', '65x37', [66, 38]], ['a.webm', '64x37', [64, 38]], ['b.mp4', '1x1', [2, 2]]]) {
    runEmberwake(`render a.yaml -o ${file} --size ${size} --frames 0:1`);
    const entries = 'stream=width,height,pix_fmt,color_range,color_space,color_transfer,color_primaries';
    const properties = execFileSync('ffprobe', ['-v', 'error', '-show_entries', entries, '-of', 'csv=p=0', file], { encoding: 'utf8' });
    assert.equal(properties.trim(), `${paddedSize},yuv420p,tv,bt709,iec61966-2-1,bt709`);
    const { at } = readImage(file);
    assertClose([at(0, 0), at(paddedSize[0] - 1, paddedSize[1] - 1)], [expected, expected], 3, file);
  }
});
