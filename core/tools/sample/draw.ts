import { encodePng } from '../../formats/photos/png.ts';
import { COLOURS, GROUNDS, SCENE_HEIGHT, SCENE_WIDTH, type Figure, type Scene } from './scene.ts';

const { abs, hypot, max, min } = Math;

/** How far a point is outside each shape, which fills the square from -1 to 1. Negative inside. */
const DISTANCE: Record<Figure['shape'], (x: number, y: number) => number> = {
  circle: (x, y) => hypot(x, y) - 1,
  square: (x, y) => max(abs(x), abs(y)) - 1,
  triangle: (x, y) => max(y - 1, (2 * abs(x) - y - 1) / Math.sqrt(5)),
  diamond: (x, y) => (abs(x) + abs(y) - 1) / Math.SQRT2,
  ring: (x, y) => abs(hypot(x, y) - 0.78) - 0.22,
  cross: (x, y) => max(min(abs(x), abs(y)) - 0.3, max(abs(x), abs(y)) - 1),
};

/** The scene as a PNG file. */
export function drawScene({ ground, figures }: Scene, scale = 1): Buffer {
  const [width, height] = [SCENE_WIDTH * scale, SCENE_HEIGHT * scale];
  const rgb = Buffer.alloc(width * height * 3, Buffer.from(GROUNDS[ground]));
  for (const { shape, colour, ...place } of figures) {
    const [x, y, radius] = [place.x * scale, place.y * scale, place.radius * scale];
    for (let row = Math.floor(y - radius) - 1; row <= y + radius + 1; row++) {
      for (let column = Math.floor(x - radius) - 1; column <= x + radius + 1; column++) {
        const pixelsOutside = DISTANCE[shape]((column + 0.5 - x) / radius, (row + 0.5 - y) / radius) * radius;
        const coverage = min(1, max(0, 0.5 - pixelsOutside));
        for (let channel = 0, at = (row * width + column) * 3; channel < 3; channel++, at++) {
          rgb[at] = Math.round(rgb[at] + (COLOURS[colour][channel] - rgb[at]) * coverage);
        }
      }
    }
  }
  return encodePng(width, height, rgb);
}
