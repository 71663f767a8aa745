// All ranks of a group must make the same calls in the same order.
import { at, getOrCreate } from '../../base/collections';
import type { Finding, Severity } from '../../base/diagnostic';
import { coordinateOf, type Mesh } from '../model/mesh';
import { collectiveOps } from '../model/operations';
import { allOperands, textAttribute, type Op, type TileFunction } from '../model/program';
import { countOf, isStatic } from '../model/types';
import type { Chip } from '../targets/chips';
import { RankTracer, TooLong, type Step } from './rank-trace';

const mostRanks = 4096;

/** What the library must be told alike by every rank. */
function signatureOf(op: Op): string {
  const sizes = allOperands(op).map(({ type, name }) =>
    type.kind === 'buffer' ? `${isStatic(type.shape) ? countOf(type.shape) : name} ${type.element}` : name,
  );
  return [op.name, ...sizes, op.attributes.get('reduction'), op.attributes.get('root') ?? 0].join();
}

function keyOf(step: Step | undefined): string {
  if (!step || step.kind === 'call') return step ? signatureOf(step.op) : '';
  return `${step.kind} ${typeof step.on === 'bigint' ? step.on : `#${step.on.id}`} ${step.ways.map((way) => `[${way.map(keyOf).join(';')}]`).join()}`;
}

/** The steps that concern one axis. A choice between equal ways is no choice. */
function along(steps: readonly Step[], axis: string): Step[] {
  return steps.flatMap((step): Step[] => {
    if (step.kind === 'call') return textAttribute(step.op, 'mesh_axis') === axis ? [step] : [];
    const ways = step.ways.map((way) => along(way, axis));
    const keys = new Set(ways.map((way) => way.map(keyOf).join(';')));
    if (step.kind === 'choice' ? keys.size === 1 : keys.has('')) return at(ways, 0);
    return [{ ...step, ways }];
  });
}

const firstCall = (step: Step): Op => (step.kind === 'call' ? step.op : firstCall(at(step.ways.flat(), 0)));
const dependsOnData = (step: Step): boolean =>
  step.kind !== 'call' && typeof step.on !== 'bigint' && step.on.isData;
const flatten = (steps: readonly Step[]): Step[] =>
  steps.flatMap((step) => (step.kind === 'call' ? step : [step, ...flatten(step.ways.flat())]));

function listRanks(ranks: readonly number[]): string {
  return `rank${ranks.length > 1 ? 's' : ''} ${ranks.slice(0, 8).join(', ')}${ranks.length > 8 ? ', …' : ''}`;
}

type Report = (op: Op, severity: Severity, reason: string) => void;

function compareGroup(ranks: readonly number[], traces: readonly (readonly Step[])[], report: Report): void {
  for (let index = 0; traces.some((trace) => index < trace.length); index++) {
    const steps = traces.map((trace) => trace[index]);
    const keys = steps.map(keyOf);
    if (new Set(keys).size === 1) continue;
    const present = steps.filter((step) => step !== undefined);
    const step = at(
      present.toSorted((left, right) => firstCall(left).span.start - firstCall(right).span.start),
      0,
    );
    const isOpen = present.some((each) =>
      flatten([each]).some((part) => part.kind !== 'call' && typeof part.on !== 'bigint'),
    );
    const others = ranks.filter((_, member) => keys[member] !== keyOf(step));
    const isLacking =
      steps.some((each) => !each || firstCall(each).name !== firstCall(step).name) ||
      step.kind !== 'call' ||
      new Set(traces.map(({ length }) => length)).size > 1;
    const reason = isOpen
      ? `${listRanks(others)} may be missing, depending on a parameter`
      : isLacking
        ? `${listRanks(others)} missing`
        : `${listRanks(others)} would call it with another count, type, reduction or root`;
    return report(firstCall(step), isOpen ? 'warning' : 'error', reason);
  }
}

function coordinatesOf(rank: number, mesh: Mesh): Map<string, number> {
  return new Map(mesh.axes.map((axis) => [axis, coordinateOf(mesh, axis, rank)]));
}

export function collectiveParticipation(fn: TileFunction, ops: readonly Op[], { library }: Chip): Finding[] {
  const { mesh } = fn.surroundings;
  const axes = new Set(
    ops.flatMap((op) => (collectiveOps.has(op.name) && textAttribute(op, 'mesh_axis')) || []),
  );
  if (axes.size === 0 || typeof mesh !== 'object') return [];
  const findings = new Map<Op, Finding>();
  const report: Report = (op, severity, reason) => {
    const message = `${library} ${op.name.replace(/^tile\.(collective)?|_/g, '')} requires uniform participation; ${reason}`;
    if (!findings.has(op) || (severity === 'error' && findings.get(op)?.severity !== 'error'))
      findings.set(op, { code: 'collective-participation', severity, span: op.span, message });
  };
  const rankCount = ops.some(({ name }) => name === 'tile.rank')
    ? Math.min(countOf(mesh.sizes), mostRanks)
    : 1;
  const [tracer, traces] = [new RankTracer(), [] as Step[][]];
  try {
    while (traces.length < rankCount) traces.push(tracer.trace(fn.body, coordinatesOf(traces.length, mesh)));
  } catch (error) {
    if (!(error instanceof TooLong)) throw error;
  }
  for (const axis of axes) {
    const own = traces.map((trace) => along(trace, axis));
    const unsure = own.flatMap(flatten).filter(dependsOnData);
    for (const step of unsure)
      report(firstCall(step), 'error', 'whether it is called depends on `block_id` or on loaded data');
    const groups = new Map<string, number[]>();
    own.forEach((_, rank) =>
      getOrCreate(groups, [...coordinatesOf(rank, mesh).set(axis, 0).values()].join(), () => []).push(rank),
    );
    for (const ranks of unsure.length > 0 ? [] : groups.values())
      compareGroup(
        ranks,
        ranks.map((rank) => at(own, rank)),
        report,
      );
  }
  return [...findings.values()];
}
