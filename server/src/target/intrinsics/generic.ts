import { pure, reading, writing, type Group } from './table';

/** The intrinsics of LLVM itself, after `llvm.`. The back end lowers most of them by type. */
export const genericIntrinsics: readonly Group[] = [
  {
    ...pure,
    effects: 'marker',
    summary: 'Tells the optimizer or the debugger something, and emits no code.',
    rows: [
      ['{lifetime,invariant}.{start,end}*'],
      ['dbg.{declare,value,label,assign,addr}'],
      ['{assume,donothing,sideeffect,pseudoprobe,fake.use,experimental.noalias.scope.decl}'],
      ['{var.annotation,prefetch,va_end}*'],
    ],
  },
  {
    ...pure,
    summary: 'Gives its first operand, with a hint for the optimizer.',
    rows: [
      ['{expect,expect.with.probability,annotation,ptr.annotation,ssa.copy,arithmetic.fence}*'],
      ['{launder,strip}.invariant.group*'],
    ],
  },
  { ...pure, summary: 'Asks what the compiler knows of a value.', rows: [['{is.constant,objectsize}*']] },
  {
    ...pure,
    summary: 'Integer arithmetic.',
    rows: [
      ['{abs,smax,smin,umax,umin,scmp,ucmp}*'],
      ['{s,u}{add,sub,mul}.with.overflow*'],
      ['{s,u}{add,sub,shl}.sat*'],
    ],
  },
  {
    ...pure,
    summary: 'Counts, masks or rearranges bits.',
    rows: [['{ctpop,ctlz,cttz,bswap,bitreverse,fshl,fshr,ptrmask}*']],
  },
  {
    ...pure,
    summary: 'Floating-point arithmetic.',
    rows: [
      ['{fabs,copysign,sqrt,fma,fmuladd,canonicalize,is.fpclass}*'],
      ['{minnum,maxnum,minimum,maximum,minimumnum,maximumnum}*'],
      ['{floor,ceil,trunc,rint,nearbyint,round,roundeven,lrint,llrint,lround,llround}*'],
      ['{sin,cos,tan,asin,acos,atan,atan2,sinh,cosh,tanh,sincos,modf}*'],
      ['{exp,exp2,exp10,log,log2,log10,pow,powi,ldexp,frexp}*'],
    ],
  },
  {
    ...pure,
    summary: 'Converts a number.',
    rows: [
      ['{fptosi,fptoui}.sat*'],
      ['convert.to.fp16*', 'any -> i16', 'cvt.rn.f16.<float:0>'],
      ['convert.from.fp16*', 'f16 -> any', 'cvt.<float:d>.f16'],
    ],
  },
  {
    ...pure,
    summary: 'Combines the elements of a vector.',
    rows: [['vector.reduce.{add,mul,and,or,xor,smax,smin,umax,umin,fadd,fmul,fmax,fmin,fmaximum,fminimum}*']],
  },
  {
    ...writing,
    writesOperands: [0],
    summary: 'Copies or fills a range of memory.',
    rows: [['{memcpy,memcpy.inline,memmove,memset,memset.inline}*']],
  },
  { ...reading, summary: 'Loads the elements that a mask selects.', rows: [['masked.{load,gather}*']] },
  {
    ...writing,
    writesOperands: [1],
    summary: 'Stores the elements that a mask selects.',
    rows: [['masked.{store,scatter}*']],
  },
  {
    ...writing,
    writesOperands: [0],
    summary: 'Sets up a list of variadic arguments.',
    rows: [['{va_start,va_copy}*']],
  },
  { ...writing, summary: 'Saves or restores the stack pointer.', rows: [['{stacksave,stackrestore}*']] },
  {
    ...reading,
    variance: 'thread',
    summary: 'Reads a clock.',
    rows: [
      ['readcyclecounter', '-> i64', 'mov.u64 $d, %clock64'],
      ['readsteadycounter', '-> i64', 'mov.u64 $d, %globaltimer'],
    ],
  },
  {
    ...writing,
    effects: 'trap',
    summary: 'Ends the whole launch with an error.',
    rows: [
      ['trap', '->', 'trap'],
      ['ubsantrap', 'i8 ->', 'trap;'],
    ],
  },
  { ...writing, summary: 'Stops in the debugger.', rows: [['debugtrap', '->', 'brkpt']] },
  {
    ...writing,
    convergent: true,
    barrier: { aligned: true, counted: false },
    summary: 'Waits for every thread of the block: `__syncthreads()`.',
    rows: [['cuda.syncthreads', '->', 'bar.sync 0']],
  },
];
