import type { Diagnostic } from '../base/diagnostic';
import type { KernelReport, LaunchShape } from '../resources/model';
import { reportOf } from '../resources/report';
import { assemble, readUsages, type Usages } from '../toolchain/ptxas';
import { ToolError } from '../toolchain/tools';
import type { ResourceAnswer, ResourceUnit } from './resources';

/** What ptxas said of some units. */
export interface Measurements {
  readonly usages: Usages;
  /** Why some kernels have none. */
  readonly problem?: string;
}

export async function measure(
  ptxas: string,
  units: readonly ResourceUnit[],
  signal?: AbortSignal,
): Promise<Measurements> {
  const found: Usages[] = [];
  let problem: string | undefined;
  for (const { ptx, arch } of units.filter(({ kernels }) => kernels.length > 0)) {
    try {
      found.push(readUsages(await assemble(ptxas, ptx, arch, { signal })));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      problem = error.message;
    }
  }
  return { usages: new Map(found.flatMap((usages) => [...usages])), problem };
}

export function reportsOf(
  { units }: ResourceAnswer,
  launch: LaunchShape = {},
  measured?: Measurements,
): KernelReport[] {
  return units.flatMap(({ kernels }) =>
    kernels.map((facts) => reportOf(facts, launch, measured?.usages.get(facts.ptxName))),
  );
}

/** The findings on compiled code, by the estimate. */
export function speedDiagnosticsOf(answer: ResourceAnswer): Diagnostic[] {
  return reportsOf(answer).flatMap(({ diagnostics }) => diagnostics);
}
