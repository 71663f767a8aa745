// The ops of the `tile.*` dialect, with those of `arith`, `math`, `scf` and `func` that it uses.
import { define, type OpDefinition } from './format';

const unary = '%source $flags : <source,result>';
const binary = '%lhs , %rhs $flags : <lhs,rhs,result>';
const cast = '%source $flags : <source> to <result>';
const reshaping = '%source : <source> -> <result>';
const access = '%buffer [ %index* ]';
const leaving = '[[ %operands* : <operands*> ]]';
const [signed, unsigned] = [{ signedness: 'signed' }, { signedness: 'unsigned' }];

/** Each name is `written` or `written=model`, where the model's name is not the written one without its prefix. */
// prettier-ignore
const upstream: readonly (readonly [names: string, format: string, implied?: OpDefinition['implied']])[] = [
  ['arith.constant', '$constant'],
  ['arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori arith.shli', binary],
  ['arith.addf arith.subf arith.mulf arith.divf arith.maxnumf=maxf arith.minnumf=minf math.powf=pow', binary],
  ['arith.divsi=divi arith.remsi=remi arith.minsi=mini arith.maxsi=maxi arith.shrsi=shri', binary, signed],
  ['arith.divui=divi arith.remui=remi arith.minui=mini arith.maxui=maxi arith.shrui=shri', binary, unsigned],
  ['arith.ceildivsi=divi', binary, { ...signed, rounding_mode: 'positive_inf' }],
  ['arith.maximumf=maxf arith.minimumf=minf', binary, { propagate_nan: true }],
  ['arith.negf math.exp math.exp2 math.log math.log2 math.sqrt math.rsqrt math.tanh math.erf', unary],
  ['math.sin math.cos math.absf math.absi math.floor math.ceil', unary],
  ['math.fma', '%lhs , %rhs , %acc $flags : <lhs,rhs,acc,result>'],
  ['arith.cmpi', '@integer_predicate , %lhs , %rhs : <lhs,rhs>'],
  ['arith.cmpf', '@float_predicate , %lhs , %rhs $flags : <lhs,rhs>'],
  ['arith.select', '%cond , %val_if_true , %val_if_false : $selected'],
  ['arith.index_cast arith.extf=ftof arith.truncf=ftof arith.trunci arith.bitcast', cast],
  ['arith.extsi=exti arith.sitofp=itof arith.fptosi=ftoi', cast, signed],
  ['arith.extui=exti arith.uitofp=itof arith.fptoui=ftoi', cast, unsigned],
  ['scf.for', '@unsignedCmp? $counter = %lowerBound to %upperBound step %step $carried'],
  ['scf.if', '%condition $branches'],
  ['scf.yield func.return return', leaving],

  ['tile.broadcast tile.reshape tile.transpose=permute', reshaping],
  ['tile.iota', ': <result>'],
  ['tile.reduce', '%operands : <operands> -> <result>'],
  ['tile.scan', '%operands : <operands,result>'],
];

// prettier-ignore
const own: readonly (readonly [names: string, format: string])[] = [
  ['tile.block_id tile.grid_dim', '@axis_name [[ : <result> ]]'],
  ['tile.load', `${access} [[ : <result> ]]`],
  ['tile.store tile.atomic', `${access} , %value [[ : <value> ]]`],
  ['tile.alloc_shared', ': <result>'],
  ['tile.cp_async', '%target <- %source [[ [ %index* ] ]]'],
  ['tile.wait_async tile.barrier tile.mesh', ''],
  ['tile.mma', '%lhs , %rhs [[ , %acc ]] [[ scales ( %lhs_scale , %rhs_scale ) ]] : $precision'],
  ['tile.cast', reshaping],
  ['tile.rank', '[[ : <result> ]]'],
  ['tile.all_reduce tile.collective_broadcast', '%target'],
  ['tile.all_gather tile.reduce_scatter tile.all_to_all', '%target <- %source'],
];

export const tileOps: ReadonlyMap<string, OpDefinition> = new Map([
  ...upstream.flatMap(([names, format, implied]) =>
    names.split(' ').map((entry): [string, OpDefinition] => {
      const [written = '', name = written.replace(/^\w+\./, '')] = entry.split('=');
      return [written, define(name, format, implied)];
    }),
  ),
  ...own.flatMap(([names, format]) =>
    names.split(' ').map((name): [string, OpDefinition] => [name, define(name, format)]),
  ),
]);

// prettier-ignore
const keyRows: readonly (readonly [names: string, keys: readonly string[]])[] = [
  ['func.func', ['block', 'warp', 'stages', 'vector']],
  ['tile.load', ['pad', 'vector']],
  ['tile.store', ['vector']],
  ['tile.atomic', ['op', 'vector']],
  ['tile.cp_async', ['stage', 'vector', 'family']],
  ['tile.wait_async', ['stage']],
  ['tile.mma', ['family']],
  ['tile.iota', ['axis']],
  ['tile.reduce tile.scan', ['op', 'axis']],
  ['tile.rank tile.all_gather tile.all_to_all', ['mesh_axis']],
  ['tile.all_reduce tile.reduce_scatter', ['mesh_axis', 'reduction']],
  ['tile.collective_broadcast', ['mesh_axis', 'root']],
  ['tile.alloc_shared tile.barrier tile.cast tile.broadcast tile.reshape tile.transpose', []],
];

/** What each op's dictionary may hold, by its written name. */
export const dictionaryKeys: ReadonlyMap<string, readonly string[]> = new Map(
  keyRows.flatMap(([names, keys]) => names.split(' ').map((name) => [name, keys])),
);

/** Other compilers' hints on the layout of a shared buffer, which this one chooses by itself. */
export const keysWithNoEffect: readonly string[] = ['swizzle', 'bank_pad'];

/** What Triton, NumPy and older MLIR call some ops, without a prefix. */
// prettier-ignore
export const otherNames: ReadonlyMap<string, string> = new Map(Object.entries({
  dot: 'tile.mma', matmul: 'tile.mma', program_id: 'tile.block_id', num_programs: 'tile.grid_dim', arange: 'tile.iota',
  splat: 'tile.broadcast', trans: 'tile.transpose', where: 'arith.select', maxf: 'arith.maximumf', minf: 'arith.minimumf',
}));
