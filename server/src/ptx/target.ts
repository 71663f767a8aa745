import { errorAt, FindingError } from '../base/diagnostic';
import type { Span } from '../base/span';
import { describeRequirement, satisfies, type Gpu, type Requirement } from '../target/gpus';

/** Nothing older is emitted, so the tables need not know the versions of older features. */
const oldestPtx = 70;

/** The GPU that is compiled for, and the PTX version that the code so far needs. */
export class Target {
  version: number;

  constructor(readonly gpu: Gpu) {
    this.version = Math.max(oldestPtx, gpu.leastPtx);
  }

  /** `subject` starts the sentence that refuses the feature. */
  require(requirement: Requirement, subject: string, span: Span): void {
    if (!satisfies(this.gpu, requirement)) {
      const message = `${subject} needs ${describeRequirement(requirement)}, but the target is ${this.gpu.name}`;
      throw new FindingError(errorAt(span, 'unsupported-on-target', message));
    }
    this.version = Math.max(this.version, requirement.ptx ?? 0);
  }
}
