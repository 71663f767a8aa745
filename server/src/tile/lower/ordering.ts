// Decides where a barrier must stand between two accesses that may fall to different threads.

/** Some bytes of shared memory, or all of a global buffer. */
export interface Extent {
  readonly memory: string;
  readonly from: number;
  readonly to: number;
}

export interface Access extends Extent {
  readonly isWrite: boolean;
}

type Accesses = Map<string, Access>;

/** What is known at one point of the code. */
export interface OrderingState {
  /** Since the last barrier. */
  readonly pending: Accesses;
  /** For each open loop with no barrier since its head: the accesses that the last trip's can meet. */
  readonly exposed: ReadonlySet<Accesses>;
}

const keyOf = ({ memory, from, to, isWrite }: Access): string => `${memory} ${from} ${to} ${isWrite}`;

const conflict = (first: Access, second: Access): boolean =>
  (first.isWrite || second.isWrite) &&
  first.memory === second.memory &&
  first.from < second.to &&
  second.from < first.to;

export class Ordering {
  private state: OrderingState = { pending: new Map(), exposed: new Set() };

  mustWait(access: Access): boolean {
    for (const earlier of this.state.pending.values()) if (conflict(earlier, access)) return true;
    return false;
  }

  /** An access that is not `isOrdered` need not follow earlier ones, though later ones may follow it. */
  record(access: Access, isOrdered: boolean): void {
    for (const accesses of [this.state.pending, ...(isOrdered ? this.state.exposed : [])])
      accesses.set(keyOf(access), access);
  }

  passBarrier(): void {
    this.state = { pending: new Map(), exposed: new Set() };
  }

  /** Gives a test for the end of the body: whether the next trip needs a barrier first. */
  enterLoop(): () => boolean {
    const first: Accesses = new Map();
    this.state = { ...this.state, exposed: new Set([...this.state.exposed, first]) };
    return () => [...first.values()].some((access) => this.mustWait(access));
  }

  save(): OrderingState {
    return { ...this.state, pending: new Map(this.state.pending) };
  }

  /** Goes on where these paths meet. */
  restore(...states: readonly OrderingState[]): void {
    this.state = {
      pending: new Map(states.flatMap(({ pending }) => [...pending])),
      exposed: new Set(states.flatMap(({ exposed }) => [...exposed])),
    };
  }
}
