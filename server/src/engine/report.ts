import type { Diagnostic } from '../base/diagnostic';
import type { KernelReport, LaunchShape } from '../resources/model';
import { reportOf } from '../resources/report';
import { assemble, readUsages, type Usages } from '../toolchain/ptxas';
import { ToolError } from '../toolchain/tools';
import type { ResourceAnswer } from './resources';

/** What ptxas said. */
export interface Measurements {
  readonly usages: Usages;
  /** Why there are none. */
  readonly problem?: string;
}

export async function measure(
  ptxas: string,
  { ptx, arch, kernels }: ResourceAnswer,
  signal?: AbortSignal,
): Promise<Measurements> {
  try {
    return {
      usages: readUsages(ptx && kernels.length > 0 ? await assemble(ptxas, ptx, arch, { signal }) : ''),
    };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { usages: new Map(), problem: error.message };
  }
}

export function reportsOf(
  { kernels }: ResourceAnswer,
  launch: LaunchShape = {},
  measured?: Measurements,
): KernelReport[] {
  return kernels.map((facts) => reportOf(facts, launch, measured?.usages.get(facts.ptxName)));
}

/** The findings on compiled code, by the estimate. */
export function speedDiagnosticsOf(answer: ResourceAnswer): Diagnostic[] {
  return reportsOf(answer).flatMap(({ diagnostics }) => diagnostics);
}
