import { errorAt, type Finding } from '../../base/diagnostic';
import { numbersAttribute, type TileFunction } from '../model/program';
import { scheduleOf, warpGrid } from '../model/schedule';
import { countOf, isPowerOfTwo, shapeText } from '../model/types';
import type { Chip } from '../targets/chips';
import { changeTo } from '../model/fixes';

const mostThreads = 1024;

export function scheduleAttributes(fn: TileFunction, { waveSize }: Chip): Finding[] {
  if (fn.attributes.size === 0) return [];
  const schedule = scheduleOf(fn);
  const { block = [], warp = [], vector = 0, stages = 0 } = schedule;
  const findings: Finding[] = [];
  const wrong = (name: string, message: string, meant?: number): void => {
    const place = fn.places.get(name);
    const isOnFirstLine =
      place?.anchor.positionAt(place.start).line === fn.span.anchor.positionAt(fn.span.start).line;
    const finding = errorAt(place && isOnFirstLine ? place : fn.nameSpan, 'tile-shape', message);
    findings.push({ ...finding, fix: meant ? changeTo(place, String(meant)) : undefined });
  };
  if (fn.attributes.has('vector') && !isPowerOfTwo(vector))
    wrong(
      'vector',
      '`vector` must be a power of two',
      vector > 1 ? 2 ** Math.floor(Math.log2(vector)) : undefined,
    );
  if (fn.attributes.has('stages') && !(Number.isInteger(stages) && stages >= 1))
    wrong('stages', '`stages` must be a whole number, at least 1');
  const isTile = (name: string): boolean =>
    numbersAttribute(fn, name)?.every(isPowerOfTwo) ?? !fn.attributes.has(name);
  const grid = warpGrid(schedule);
  if (!isTile('block')) wrong('block', '`block` is a tile, so its sizes must be powers of two');
  else if (!isTile('warp') || (grid && (warp.length !== block.length || !grid.every(Number.isInteger))))
    wrong(
      'warp',
      `\`warp\` must divide the block${grid ? `, and ${shapeText(warp)} does not divide ${shapeText(block)}` : ''}`,
    );
  else if (grid && countOf(grid) * waveSize > mostThreads)
    wrong(
      'warp',
      `warps of ${shapeText(warp)} in a block of ${shapeText(block)} make ${countOf(grid) * waveSize} threads, and the most is ${mostThreads}`,
    );
  return findings;
}
