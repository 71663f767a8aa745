// The ranks that run a file, and their coordinates.
import { at } from '../../base/collections';
import { countOf } from './types';

export interface Mesh {
  readonly axes: readonly string[];
  readonly sizes: readonly number[];
}

/** Ranks are numbered row-major, so those of one group lie this far apart. */
export const strideAlong = ({ axes, sizes }: Mesh, axis: string): number =>
  countOf(sizes.slice(axes.indexOf(axis) + 1));

export const sizeAlong = ({ axes, sizes }: Mesh, axis: string): number => at(sizes, axes.indexOf(axis));

export const coordinateOf = (mesh: Mesh, axis: string, rank: number): number =>
  Math.floor(rank / strideAlong(mesh, axis)) % sizeAlong(mesh, axis);
