// The executor keeps each scalar as its bits, in an unsigned BigInt, and a vector as an array of those.
import { decodeFloat, encodeFloat, numberFormats } from '../../server/src/base/number-formats';

const view = new DataView(new ArrayBuffer(8));
const formats = { half: numberFormats.f16, bfloat: numberFormats.bf16 };

export function floatOfBits(bits, type) {
  if (formats[type]) return decodeFloat(Number(bits), formats[type]);
  view.setBigUint64(0, bits, true);
  return type === 'float' ? view.getFloat32(0, true) : view.getFloat64(0, true);
}

export function bitsOfFloat(value, type) {
  if (formats[type]) return BigInt(encodeFloat(value, formats[type]));
  view[type === 'float' ? 'setFloat32' : 'setFloat64'](0, value, true);
  return type === 'float' ? BigInt(view.getUint32(0, true)) : view.getBigUint64(0, true);
}

export const widthOf = (type) =>
  type.kind === 'vector' ? type.length * widthOf(type.element) : (type.bits ?? 64);

export const joinBits = (value, type) =>
  Array.isArray(value)
    ? value.reduceRight((whole, part) => (whole << BigInt(widthOf(type.element))) | part)
    : value;

export const splitBits = (whole, type, width) =>
  Array.from({ length: widthOf(type) / width }, (_, index) =>
    BigInt.asUintN(width, whole >> BigInt(index * width)),
  );

export const valueOfBits = (whole, type) =>
  type.kind === 'vector' ? splitBits(whole, type, widthOf(type.element)) : whole;
