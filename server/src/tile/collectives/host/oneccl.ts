// Host code for oneCCL on SYCL. The events between two in-order queues are the graph's edges.
import { sizeAlong, strideAlong } from '../../model/mesh';
import { axesCalled, callName, launchOf, type MeshPlan } from '../plan';
import type { CallStep, LaunchStep, WorkStep } from '../steps';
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

function callLines(plan: MeshPlan, step: CallStep): string[] {
  const { collective, axis } = step;
  const send = codeOf(step.send);
  const receive = codeOf(step.receive);
  const count = `size_t(${codeOf(step.count)})`;
  const type = `ccl::datatype::${step.type.replace(/^\D+/, (letters) => ({ i: 'int', u: 'uint', f: 'float' })[letters] ?? 'bfloat')}`;
  const reducing = [send, receive, count, type, `ccl::reduction::${step.reduction}`];
  const given = {
    all_reduce: reducing,
    reduce_scatter: reducing,
    all_gather: [send, count, receive, `std::vector<size_t>(${sizeAlong(plan.mesh, axis)}, ${count})`, type],
    all_to_all: [send, receive, count, type],
    collective_broadcast: [receive, count, type, step.root],
  }[collective];
  const name = callName(collective, plan.chip);
  const rest = [
    `*context.along[${plan.mesh.axes.indexOf(axis)}]`,
    'context.calls',
    `${name.replace('::', '::default_')}_attr`,
    'after',
  ];
  return [
    'std::vector<ccl::event> after;',
    'after.push_back(ccl::create_event(start));',
    ...step.after.map((id) => `after.push_back(ccl::create_event(done[${id}]));`),
    `context.pending.push_back(${name}(${[...given, ...rest].join(', ')}));`,
    `done[${step.id}] = context.pending.back().get_native();`,
  ];
}

function launchLines(plan: MeshPlan, step: LaunchStep): string[] {
  const { threads } = launchOf(plan, step);
  // SYCL's last dimension is x.
  const range = `sycl::nd_range<3>(sycl::range<3>(grid[2], grid[1], size_t(grid[0]) * ${threads}), sycl::range<3>(1, 1, ${threads}))`;
  return [
    ...argumentLines(step),
    `done[${step.id}] = queue.submit([&](sycl::handler& handler) {`,
    ...step.after.map((id) => `  handler.depends_on(done[${id}]);`),
    `  handler.set_args(${step.arguments.map((_, index) => `a${index}`).join(', ')});`,
    `  handler.parallel_for(${range}, context.kernels[${plan.pieces.indexOf(step.piece)}]);`,
    '});',
  ];
}

export const oneCclPreamble = (): string[] =>
  ['stddef.h', 'stdint.h', 'vector', 'sycl/sycl.hpp', 'oneapi/ccl.hpp'].map(
    (header) => `#include <${header}>`,
  );

export function oneCclBody(plan: MeshPlan): string[] {
  const { mesh, pieces } = plan;
  const groups = axesCalled(plan).map((axis) => {
    const key = coordinateCode(plan, axis, 'rank');
    return `// along[${mesh.axes.indexOf(axis)}] joins the ${sizeAlong(mesh, axis)} ranks with the same \`rank - ${key} * ${strideAlong(mesh, axis)}\`, numbered by \`${key}\`.`;
  });
  const workLines = (step: WorkStep): string[] =>
    step.step === 'call' ? callLines(plan, step) : launchLines(plan, step);
  const parameters = [
    'Context& context',
    'const unsigned grid[3]',
    'sycl::queue& queue',
    ...parameterList(plan),
  ];
  return [
    ...meshLines(plan),
    `constexpr const char* kernel_names[] = {${[...pieces.map(({ name }) => stringLiteral(name)), 'nullptr'].join(', ')}};`,
    '',
    '// The caller makes the communicators, since oneCCL needs a key-value store for each.',
    ...groups,
    'struct Context {',
    '  int rank;',
    `  const ccl::communicator* along[${Math.max(1, mesh.axes.length)}];`,
    '  std::vector<sycl::kernel> kernels;  // In the order of kernel_names.',
    "  const ccl::stream& calls;  // Of a second in-order queue, on the kernels' device and context.",
    '  std::vector<ccl::event> pending;  // Clear it once the queue has been waited for.',
    '};',
    '',
    '// Launches go on the in-order `queue`. Collectives go beside them, and have joined it again at the end.',
    `inline void enqueue(${parameters.join(', ')}) {`,
    ...indented([
      `std::vector<sycl::event> done(${workOf(plan).length});`,
      '[[maybe_unused]] sycl::event start = queue.ext_oneapi_submit_barrier();',
      ...stepLines(plan, workLines),
      'queue.ext_oneapi_submit_barrier(done);',
    ]),
    '}',
  ];
}
