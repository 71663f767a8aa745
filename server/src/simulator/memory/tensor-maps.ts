import { tensorMapBytes, type TensorMap } from '../launch/launch';
import type { Region } from './region';

export interface Tensor extends TensorMap {
  readonly region: Region;
}

/** Any word that memory is unlikely to hold by chance. */
const mark = 0x70616d54;

/** The 128 bytes of a real tensor map are opaque. Ours hold a mark and a number, so they can be copied too. */
export class TensorMaps {
  private readonly tensors: Tensor[] = [];

  add(tensor: Tensor): Uint8Array {
    const words = new Int32Array(tensorMapBytes / 4);
    words.set([mark, this.tensors.push(tensor) - 1]);
    return new Uint8Array(words.buffer);
  }

  at(region: Region, offset: number): Tensor | undefined {
    return region.read(offset, 4) === mark ? this.tensors[region.read(offset + 4, 4)] : undefined;
  }
}
