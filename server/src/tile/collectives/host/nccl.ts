// Host code for NCCL on CUDA's driver API, and for RCCL, which keeps NCCL's names, on HIP.
import { at } from '../../../base/collections';
import type { TensorMapPlan } from '../../lower';
import { sizeAlong, strideAlong } from '../../model/mesh';
import { axesCalled, callName, launchOf, type MeshPlan } from '../plan';
import type { CallStep, LaunchStep, WireType, WorkStep } from '../steps';
import {
  argumentLines,
  codeOf,
  coordinateCode,
  indented,
  meshLines,
  parameterList,
  stepLines,
  stringLiteral,
  workOf,
} from './code';

// prettier-ignore
const cuda = {
  headers: ['cuda.h', 'nccl.h'], call: 'cu', type: (name: string): string => `CU${name.toLowerCase()}`,
  launch: 'cuLaunchKernel', createStream: 'cuStreamCreate', createEvent: 'cuEventCreate',
  nonBlocking: 'CU_STREAM_NON_BLOCKING', untimed: 'CU_EVENT_DISABLE_TIMING', captureMode: 'CU_STREAM_CAPTURE_MODE_THREAD_LOCAL',
};
// prettier-ignore
const hip: typeof cuda = {
  headers: ['hip/hip_runtime_api.h', 'rccl/rccl.h'], call: 'hip', type: (name) => `hip${name}_t`,
  launch: 'hipModuleLaunchKernel', createStream: 'hipStreamCreateWithFlags', createEvent: 'hipEventCreateWithFlags',
  nonBlocking: 'hipStreamNonBlocking', untimed: 'hipEventDisableTiming', captureMode: 'hipStreamCaptureModeThreadLocal',
};

const runtimeOf = ({ chip }: MeshPlan): typeof cuda => (chip.library === 'NCCL' ? cuda : hip);
const tried = (call: string): string => `WARPLENS_TRY(${call});`;

const typeName = (type: WireType): string =>
  `nccl${type.replace(/^\D+/, (letters) => ({ i: 'Int', u: 'Uint', f: 'Float' })[letters] ?? 'Bfloat')}`;

function callLines(plan: MeshPlan, step: CallStep): string[] {
  const { collective, axis, reduction, root } = step;
  const [send, receive, count] = [step.send, step.receive, step.count].map(codeOf);
  const type = typeName(step.type);
  const rest = `context.along[${plan.mesh.axes.indexOf(axis)}], context.calls`;
  if (collective !== 'all_to_all') {
    const extra = reduction ? `nccl${reduction.replace(/^./, (first) => first.toUpperCase())}` : root;
    const given = [send, receive, count, type, extra, rest].filter((part) => part !== undefined);
    return [tried(`${callName(collective, plan.chip)}(${given.join(', ')})`)];
  }
  const part = (buffer: string | undefined): string =>
    `static_cast<char*>(${buffer}) + peer * bytes, ${count}, ${type}, peer, ${rest}`;
  return [
    `const size_t bytes = size_t(${count}) * ${Number(step.type.replace(/\D/g, '')) / 8};`,
    'int status = ncclGroupStart();',
    `for (int peer = 0; peer < ${sizeAlong(plan.mesh, axis)} && !status; ++peer) {`,
    `  status = ncclSend(${part(send)});`,
    `  if (!status) status = ncclRecv(${part(receive)});`,
    '}',
    tried('ncclGroupEnd()'),
    tried('status'),
  ];
}

function tensorMapLines(
  { buffer, elementBytes, sizes, box, swizzleBytes }: TensorMapPlan,
  name: string,
): string[] {
  const extents = sizes
    .map((size) => `cuuint64_t(${typeof size === 'number' ? size : `a${size.parameter}`})`)
    .reverse();
  const strides = extents.map((_, axis) => [elementBytes, ...extents.slice(0, axis + 1)].join(' * '));
  const modes = [
    'INTERLEAVE_NONE',
    `SWIZZLE_${swizzleBytes >= 32 ? `${swizzleBytes}B` : 'NONE'}`,
    'L2_PROMOTION_NONE',
    'FLOAT_OOB_FILL_NONE',
  ];
  const given = [
    `&${name}`,
    `CU_TENSOR_MAP_DATA_TYPE_UINT${8 * elementBytes}`,
    sizes.length,
    `a${buffer}`,
    'sizes, strides, box, steps',
  ];
  return [
    `CUtensorMap ${name};`,
    '{',
    `  const cuuint64_t sizes[] = {${extents.join(', ')}}, strides[] = {${strides.join(', ')}};`,
    `  const cuuint32_t box[] = {${box.toReversed().join(', ')}}, steps[] = {${box.map(() => 1).join(', ')}};`,
    `  ${tried(`cuTensorMapEncodeTiled(${[...given, ...modes.map((mode) => `CU_TENSOR_MAP_${mode}`)].join(', ')})`)}`,
    '}',
  ];
}

function launchLines(plan: MeshPlan, step: LaunchStep): string[] {
  const { threads, dynamicSharedBytes, tensorMaps } = launchOf(plan, step);
  const { length } = step.arguments;
  const addresses = Array.from({ length: length + tensorMaps.length }, (_, index) => `&a${index}`);
  const shape = `grid[0], grid[1], grid[2], ${threads}, 1, 1, ${dynamicSharedBytes}`;
  const kernel = `context.kernels[${plan.pieces.indexOf(step.piece)}]`;
  return [
    ...argumentLines(step),
    ...tensorMaps.flatMap((map, index) => tensorMapLines(map, `a${length + index}`)),
    `void* arguments[] = {${addresses.join(', ') || 'nullptr'}};`,
    tried(`${runtimeOf(plan).launch}(${kernel}, ${shape}, stream, arguments, nullptr)`),
  ];
}

function openLines(plan: MeshPlan): string[] {
  const { call, createStream, createEvent, nonBlocking, untimed } = runtimeOf(plan);
  const communicators = axesCalled(plan).map((axis) => {
    const key = coordinateCode(plan, axis, 'context.rank');
    const color = `context.rank - ${key} * ${strideAlong(plan.mesh, axis)}`;
    return tried(
      `ncclCommSplit(world, ${color}, ${key}, &context.along[${plan.mesh.axes.indexOf(axis)}], nullptr)`,
    );
  });
  const kernels = plan.pieces.flatMap(({ name }, index) => {
    const kernel = `context.kernels[${index}]`;
    const bytes = plan.launches.get(name)?.dynamicSharedBytes;
    const optIn = `cuFuncSetAttribute(${kernel}, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, ${bytes})`;
    return [
      tried(`${call}ModuleGetFunction(&${kernel}, module, ${stringLiteral(name)})`),
      ...(bytes && call === 'cu' ? [tried(optIn)] : []),
    ];
  });
  return [
    'int size = 0;',
    tried('ncclCommCount(world, &size)'),
    'if (size != ranks) return ncclInvalidArgument;',
    tried('ncclCommUserRank(world, &context.rank)'),
    ...communicators,
    ...kernels,
    tried(`${createStream}(&context.calls, ${nonBlocking})`),
    `for (auto& event : context.done) ${tried(`${createEvent}(&event, ${untimed})`)}`,
  ];
}

function enqueueLines(plan: MeshPlan): string[] {
  const { call } = runtimeOf(plan);
  const work = workOf(plan);
  const awaited = new Set(work.flatMap(({ after }) => after));
  const record = (id: number, stream: string): string =>
    tried(`${call}EventRecord(context.done[${id}], ${stream})`);
  const wait = (id: number, stream: string): string =>
    tried(`${call}StreamWaitEvent(${stream}, context.done[${id}], 0)`);
  const workLines = (step: WorkStep): string[] => {
    const stream = step.step === 'call' ? 'context.calls' : 'stream';
    return [
      ...step.after.map((id) => `if (ran[${id}]) ${wait(id, stream)}`),
      ...(step.step === 'call' ? callLines(plan, step) : launchLines(plan, step)),
      ...(awaited.has(step.id) ? [record(step.id, stream), `ran[${step.id}] = true;`] : []),
    ];
  };
  return [
    `[[maybe_unused]] bool ran[${work.length + 1}] = {};`,
    record(work.length, 'stream'),
    wait(work.length, 'context.calls'),
    ...stepLines(plan, workLines),
    record(work.length, 'context.calls'),
    wait(work.length, 'stream'),
  ];
}

export const ncclPreamble = (plan: MeshPlan): string[] => [
  ...['stddef.h', 'stdint.h', ...runtimeOf(plan).headers].map((header) => `#include <${header}>`),
  '',
  '// Each function gives 0, or the status of the first call that failed.',
  '#define WARPLENS_TRY(call) do { if (int failure = int(call)) return failure; } while (0)',
];

export function ncclBody(plan: MeshPlan): string[] {
  const { call, type, captureMode } = runtimeOf(plan);
  const launch = [
    'Context& context',
    'const unsigned grid[3]',
    `${type('Stream')} stream`,
    ...parameterList(plan),
  ];
  const forwarded = [
    'context',
    'grid',
    'stream',
    ...plan.fn.body.parameters.map((_, index) => codeOf(at(plan.parameters, index))),
  ];
  const define = (comment: string, head: string, body: readonly string[]): string[] => [
    '',
    `// ${comment}`,
    `inline ${head} {`,
    ...indented(body),
    '}',
  ];
  return [
    ...meshLines(plan),
    '',
    'struct Context {',
    '  int rank = 0;',
    `  ncclComm_t along[${Math.max(1, plan.mesh.axes.length)}] = {};`,
    `  ${type('Function')} kernels[${Math.max(1, plan.pieces.length)}] = {};`,
    `  ${type('Stream')} calls = nullptr;`,
    `  ${type('Event')} done[${workOf(plan).length + 1}] = {};`,
    '};',
    ...define(
      'Every rank of `world` calls this once, with its device current.',
      `int open(Context& context, ncclComm_t world, ${type('Module')} module)`,
      [...openLines(plan), 'return 0;'],
    ),
    ...define(
      'Launches go on `stream`. Collectives go beside them on another, which has joined it again at the end.',
      `int enqueue(${launch.join(', ')})`,
      [...enqueueLines(plan), 'return 0;'],
    ),
    ...define(
      'The same steps as a graph, in which those that share no written buffer overlap.',
      `int capture(${type('Graph')}* graph, ${launch.join(', ')})`,
      [
        tried(`${call}StreamBeginCapture(stream, ${captureMode})`),
        `const int status = enqueue(${forwarded.join(', ')});`,
        `const int ended = ${call}StreamEndCapture(stream, graph);`,
        'return status ? status : ended;',
      ],
    ),
    ...define(
      'Call this when all work has finished, or after `open` has failed.',
      'void close(Context& context)',
      [
        `for (auto event : context.done) if (event) (void)${call}EventDestroy(event);`,
        `if (context.calls) (void)${call}StreamDestroy(context.calls);`,
        'for (auto communicator : context.along) if (communicator) ncclCommDestroy(communicator);',
        'context = Context();',
      ],
    ),
  ];
}
