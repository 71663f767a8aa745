import { attributeArguments, typedAttributes } from '../attribute-facts';
import { noAttributes, type Attribute, type Attributes } from '../attributes';
import { BitcodeError, entryOf, type BitcodeRecord } from './record';
import type { TypeTable } from './types';

/** By their numbers in bitcode. Any others are hints of later releases, and are dropped. */
const names = `- align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin nocapture
  noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone readonly returned
  returns_twice signext alignstack ssp sspreq sspstrong sret sanitize_address sanitize_thread sanitize_memory
  uwtable zeroext builtin cold optnone inalloca nonnull jumptable dereferenceable dereferenceable_or_null
  convergent safestack argmemonly swiftself swifterror norecurse inaccessiblememonly
  inaccessiblemem_or_argmemonly allocsize writeonly speculatable strictfp sanitize_hwaddress nocf_check
  optforfuzzing shadowcallstack speculative_load_hardening immarg willreturn nofree nosync sanitize_memtag
  preallocated nomerge null_pointer_is_valid noundef byref mustprogress nocallback hot noprofile vscale_range
  swiftasync nosanitize_coverage elementtype disable_sanitizer_instrumentation nosanitize_bounds allocalign
  allocptr allockind presplitcoroutine fn_ret_thunk_extern skipprofile memory nofpclass optdebug writable
  coro_only_destroy_when_complete dead_on_unwind range sanitize_numerical_stability initializes hybrid_patchable
  sanitize_realtime sanitize_realtime_blocking coro_elide_safe noext nodivergencesource sanitize_type captures
  dead_on_return sanitize_alloc_token nocreateundeforpoison`.split(/\s+/);

const plainNumbers = new Set([
  'align',
  'alignstack',
  'dereferenceable',
  'dereferenceable_or_null',
  'nofpclass',
]);

function memoryText(encoded: bigint): string {
  const accessAt = (place: number): string =>
    entryOf(
      ['none', 'read', 'write', 'readwrite'],
      Number((encoded >> BigInt(2 * place)) & 3n),
      'the access',
    );
  // The highest byte is a version; the first had no place for `errno`.
  const places = ['argmem', 'inaccessiblemem', ...(encoded >> 56n ? ['errnomem'] : [])];
  const other = accessAt(places.length);
  const own = places.flatMap((place, index) =>
    accessAt(index) === other ? [] : `${place}: ${accessAt(index)}`,
  );
  return (other === 'none' && own.length > 0 ? own : [other, ...own]).join(', ');
}

function capturesText(encoded: number): string {
  const parts = (bits: number): string =>
    [
      bits & 2 ? 'address' : bits & 1 && 'address_is_null',
      bits & 8 ? 'provenance' : bits & 4 && 'read_provenance',
    ]
      .filter(Boolean)
      .join(', ') || 'none';
  const other = encoded >> 4;
  const returned = encoded & 15;
  if (other === returned) return parts(other);
  return `${other ? `${parts(other)}, ` : ''}ret: ${parts(returned)}`;
}

function numberText(name: string, value: bigint): string | undefined {
  if (name === 'memory') return memoryText(value);
  if (name === 'captures') return capturesText(Number(value));
  return plainNumbers.has(name) ? String(value) : undefined;
}

function readBounds(record: BitcodeRecord, bits: number): string | undefined {
  if (bits <= 64) return `${record.signed()}, ${record.signed()}`;
  const words = record.wide();
  record.skip(Number(BigInt.asUintN(32, words) + (words >> 32n)));
  return undefined;
}

const forms = { word: 0, number: 1, key: 3, pair: 4, untyped: 5, typed: 6, range: 7, ranges: 8 } as const;

function readValue(record: BitcodeRecord, form: number, name: string): string | undefined {
  if (form === forms.number) return numberText(name, record.wide());
  if (form === forms.range) {
    const bits = record.next();
    const bounds = readBounds(record, bits);
    return bounds && `i${bits} ${bounds}`;
  }
  if (form !== forms.ranges) throw new BitcodeError(`attributes of form ${form} are not supported`);
  const ranges = [];
  for (let [left, bits] = [record.next(), record.next()]; left > 0; left--)
    ranges.push(`(${readBounds(record, bits)})`);
  return ranges.join(', ');
}

function readGroup(record: BitcodeRecord, types: TypeTable): Attributes {
  const attributes = new Map<string, Attribute>();
  while (record.left > 0) {
    const form = record.next();
    if (form === forms.key || form === forms.pair) {
      const key = record.terminatedText();
      attributes.set(key, { quoted: true, value: form === forms.pair ? record.terminatedText() : undefined });
      continue;
    }
    const name = names[record.next()] ?? '-';
    if (form === forms.typed) attributes.set(name, { quoted: false, type: types.at(record.next()) });
    else if (form === forms.word || form === forms.untyped) {
      if (attributeArguments.get(name)?.test('') ?? true) attributes.set(name, { quoted: false });
    } else {
      const value = readValue(record, form, name);
      if (value !== undefined) attributes.set(name, { quoted: false, value });
    }
  }
  attributes.delete('-');
  return attributes;
}

/** Those of a function or a call. */
export interface AttributeList {
  readonly own: Attributes;
  readonly result: Attributes;
  readonly parameter: (index: number) => Attributes;
}

const functionPlace = 0xffff_ffff;

export class AttributeTable {
  private readonly groups = new Map<number, readonly [place: number, attributes: Attributes]>();

  constructor(
    groups: readonly BitcodeRecord[],
    private readonly lists: readonly BitcodeRecord[],
    private readonly types: TypeTable,
  ) {
    for (const record of groups) this.groups.set(record.next(), [record.next(), readGroup(record, types)]);
  }

  /** The list with this number, where 0 is the empty one, for the function type with this number. */
  list(id: number, functionTypeId: number): AttributeList {
    const byPlace = new Map<number, Attributes>();
    const record = id === 0 ? undefined : entryOf(this.lists, id - 1, 'the attribute list').fromStart();
    for (const groupId of record?.each(() => record.next()) ?? []) {
      const group = this.groups.get(groupId);
      if (!group) throw new BitcodeError(`the attribute group ${groupId} is not known`);
      byPlace.set(...group);
    }
    const at = (place: number): Attributes => byPlace.get(place) ?? noAttributes;
    return {
      own: at(functionPlace),
      result: at(0),
      parameter: (index) => this.withTypes(at(index + 1), functionTypeId, index),
    };
  }

  /** Before LLVM 12, `byval` and its like took their type from the pointer. */
  private withTypes(attributes: Attributes, functionTypeId: number, index: number): Attributes {
    const untyped = [...attributes].find(([name, { type }]) => typedAttributes.has(name) && !type)?.[0];
    if (untyped === undefined) return attributes;
    const type = this.types.parameterPointee(functionTypeId, index);
    if (!type) throw new BitcodeError(`\`${untyped}\` has no type`);
    return new Map([...attributes, [untyped, { quoted: false, type }]]);
  }
}
