import { Program } from '../analysis/program';
import { getOrCreate } from '../base/collections';
import type { Finding } from '../base/diagnostic';
import type { IrFunction } from '../ir/module';
import type { ReadModule } from '../ir/reader/module-reader';
import type { Section } from '../syntax/section';
import type { Target } from '../verify/rule';
import { verify } from '../verify/verifier';
import type { CheckOptions, TargetOptions } from './answers';
import { readDirectives, type Directives } from './directives';
import { targetChooser } from './targets';

/** All that is known of one version of a document. */
export class Snapshot {
  readonly program: Program;
  private readonly directives: Directives;
  private readonly verified = new Map<string, readonly Finding[]>();

  constructor(
    readonly read: ReadModule,
    readonly sections: readonly Section[],
    previous: Snapshot | undefined,
  ) {
    this.program = new Program(read.module, previous?.program);
    this.directives = readDirectives(sections);
  }

  targetFor(functions: readonly IrFunction[], options: TargetOptions): Target {
    return targetChooser(options, this.directives.gpu, this.program)(functions);
  }

  findings(options: TargetOptions): readonly Finding[] {
    return getOrCreate(this.verified, `${options.arch} ${options.defaultArch}`, () => {
      const choose = targetChooser(options, this.directives.gpu, this.program);
      const found = verify(this.program, (fn) => choose([fn]));
      return this.read.findings.concat(found, this.directives.findings);
    });
  }

  /** At the levels that the user set. */
  ranked(findings: readonly Finding[], options: CheckOptions): Finding[] {
    return findings.flatMap((finding) => {
      const level = this.directives.levelOf(finding) ?? options.rules?.[finding.code];
      return level === 'off' ? [] : level ? { ...finding, severity: level } : finding;
    });
  }
}
