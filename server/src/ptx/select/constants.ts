import type { Constant } from '../../ir/values';
import { linkedValueOf } from '../constant-addresses';
import { immediate } from '../machine';
import { addressOfGlobal } from './addresses';
import { selectComputation } from './operations';
import type { Selected, Selection } from './selection';
import { zeroParts } from './vectors';
import { constantLane } from './wide-integers';

export function selectConstant(code: Selection, constant: Constant): Selected {
  const { type } = constant;
  const shapes = code.shapesOf(type);
  switch (constant.kind) {
    case 'integer':
      return { parts: constantLane(constant.type.bits, constant.value) };
    case 'float':
      return {
        parts: shapes.map(({ width, isFloat }, index) =>
          immediate(width, constant.bits >> BigInt(64 * index), isFloat),
        ),
      };
    case 'zero':
    case 'undef':
    case 'poison':
      return { parts: zeroParts(code, type) };
    case 'bytes':
      return { parts: Array.from(constant.bytes, (byte) => immediate(16, byte)) };
    case 'aggregate':
      return {
        parts: code.fromLanes(
          type,
          constant.elements.map((element) => code.partsOf(element)),
        ),
      };
    case 'global': {
      // This refuses a cycle of aliases, and what has no address.
      const { global } = linkedValueOf(code.unit, constant, code.origin);
      const alias = code.unit.module.globals.get(constant.name);
      if (global && alias?.kind !== 'alias') return addressOfGlobal(code, global, constant.type.space);
      return code.selected(alias?.kind === 'alias' ? alias.target : { kind: 'zero', type });
    }
    case 'expression':
      return selectComputation(code, constant);
    case 'foreign':
      return code.refuse(`PTX has no \`${constant.text}\``);
  }
}
