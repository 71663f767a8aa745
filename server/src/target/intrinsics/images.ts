import { pure, reading, writing, type Group, type Row } from './table';

interface Geometry {
  readonly name: string;
  readonly ptx: string;
  readonly axes: number;
  /** An index into an array of images comes before the coordinates. */
  readonly layered: boolean;
}

const geometries: readonly Geometry[] = [
  { name: '1d', ptx: '1d', axes: 1, layered: false },
  { name: '1d.array', ptx: 'a1d', axes: 1, layered: true },
  { name: '2d', ptx: '2d', axes: 2, layered: false },
  { name: '2d.array', ptx: 'a2d', axes: 2, layered: true },
  { name: '3d', ptx: '3d', axes: 3, layered: false },
];
const cubes: readonly Geometry[] = [
  { name: 'cube', ptx: 'cube', axes: 3, layered: false },
  { name: 'cube.array', ptx: 'acube', axes: 3, layered: true },
];
const texel = '{v4f32=f32,v4s32=s32=i32,v4u32=u32=i32}';

/** PTX has no vector of three, so the last operand is repeated. */
function vector(first: number, count: number): string {
  const last = first + count - 1;
  return `{$${first}..${last}${count === 3 ? `, $${last}` : ''}}`;
}

/** An independent fetch has a sampler after its texture. Its PTX needs another mode for the whole module. */
function fetches({ name, ptx, axes, layered }: Geometry, isUnified: boolean): Row[] {
  const count = axes + Number(layered);
  const row = (mode: string, coordinate: string, more: string, operands: string): Row => [
    `tex${isUnified ? '.unified' : ''}.${name}${mode}.${texel}.${coordinate}`,
    `i64*${isUnified ? 1 : 2} i32*${Number(layered)} ${coordinate === 's32' ? 'i32' : 'f32'}*${axes} ${more} -> #1*4`,
    isUnified
      ? `tex${mode}.${ptx}.v4.@1.${coordinate} {$d}, [$0, ${vector(1, count)}]${operands}`
      : undefined,
  ];
  const isCube = name.startsWith('cube');
  const gradients = `, ${vector(count + 1, axes)}, ${vector(count + 1 + axes, axes)}`;
  return [
    ...(isCube ? [] : [row('', 's32', '', '')]),
    row('', 'f32', '', ''),
    row('.level', 'f32', 'f32', `, $${count + 1}`),
    ...(isCube && !isUnified ? [] : [row('.grad', 'f32', `f32*${2 * axes}`, gradients)]),
  ];
}

function surfaceAccesses({ name, ptx, axes, layered }: Geometry, stores: boolean): Row[] {
  const count = axes + Number(layered);
  const address = `[$0, ${vector(1, count)}]`;
  return [1, 2, 4].map((length) => {
    const elements = `{i8=b8=i16,i16=b16=i16,i32=b32=i32${length < 4 ? ',i64=b64=i64' : ''}}`;
    const [prefix, modifier] = length > 1 ? [`v${length}`, `.v${length}`] : ['', ''];
    const names = `${name}.${prefix}${elements}.{clamp,trap,zero}`;
    return stores
      ? [
          `sust.b.${names}`,
          `i64 i32*${count} #1*${length} ->`,
          `sust.b.${ptx}${modifier}.@1.@2 ${address}, {$${count + 1}..${count + length}}`,
        ]
      : [
          `suld.${names}`,
          `i64 i32*${count} -> #1*${length}`,
          `suld.b.${ptx}${modifier}.@1.@2 {$d}, ${address}`,
        ];
  });
}

/** PTX has them only for 32 bits, and not for arrays of images. */
function formattedStores({ name, ptx, axes, layered }: Geometry): Row[] {
  const count = axes + Number(layered);
  return [1, 2, 4].flatMap((length): Row[] => {
    const [prefix, modifier] = length > 1 ? [`v${length}`, `.v${length}`] : ['', ''];
    const form = `sust.p.${ptx}${modifier}.b32.trap [$0, ${vector(1, count)}], {$${count + 1}..${count + length}}`;
    return [
      [`sust.p.${name}.${prefix}{i8,i16}.trap`, `i64 i32*${count} i16*${length} ->`],
      [`sust.p.${name}.${prefix}i32.trap`, `i64 i32*${count} i32*${length} ->`, layered ? undefined : form],
    ];
  });
}

export function imageIntrinsics(): Group[] {
  const sizes =
    'width,height,depth,array.size=array_size,channel.order=channel_order,channel.data.type=channel_data_type';
  return [
    {
      ...reading,
      summary: 'Reads from a texture.',
      rows: [
        ...[...geometries, ...cubes].flatMap((shape) => [...fetches(shape, true), ...fetches(shape, false)]),
        [`tld4.{r,g,b,a}.2d.${texel}.f32`, 'i64 i64 f32 f32 -> #2*4'],
        [
          `tld4.unified.{r,g,b,a}.2d.${texel}.f32`,
          'i64 f32 f32 -> #2*4',
          'tld4.@1.2d.v4.@2.f32 {$d}, [$0, {$1, $2}]',
        ],
      ],
    },
    {
      ...reading,
      summary: 'Reads from a surface.',
      rows: geometries.flatMap((geometry) => surfaceAccesses(geometry, false)),
    },
    {
      ...writing,
      summary: 'Writes to a surface.',
      rows: geometries.flatMap((geometry) => [
        ...surfaceAccesses(geometry, true),
        ...formattedStores(geometry),
      ]),
    },
    {
      ...pure,
      summary: 'Describes a texture or surface.',
      rows: [
        [
          `txq.{${sizes},num.samples=num_samples,num.mipmap.levels=num_mipmap_levels}`,
          'i64 -> i32',
          'txq.@1.b32 $d, [$0]',
        ],
        [`suq.{${sizes}}`, 'i64 -> i32', 'suq.@1.b32 $d, [$0]'],
        ['texsurf.handle*', 'metadata p -> i64'],
        ['texsurf.handle.internal*', 'p -> i64'],
        ['istypep.{sampler=samplerref,surface=surfref,texture=texref}', 'i64 -> i1', 'istypep.@1'],
      ],
    },
  ];
}
