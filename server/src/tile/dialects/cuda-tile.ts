// The ops of CUDA Tile IR 13.3, but for `module` and `entry`. Roles and attributes have NVIDIA's names.
import { define, type OpDefinition } from './format';

const unary = (modifiers = ''): string => `%source ${modifiers} : <source,result>`;
const binary = (modifiers = ''): string => `%lhs , %rhs ${modifiers} : <lhs,rhs,result>`;
const conversion = (modifiers = ''): string => `%source ${modifiers} : <source> -> <result>`;
const rounded = '@rounding_mode? @flush_to_zero?';
const ordered = '@memory_ordering_semantics @memory_scope?';
const token = '[[ token = %token ]] $hints';
const combining = 'identities = $identities : <operands*> -> <result*> $combiner';
const loaded = '-> <result> , <result_token>';

// prettier-ignore
const rows: readonly (readonly [names: string, format: string, roles?: string])[] = [
  ['global', '@symbol_visibility? @constant? @sym_name [[ alignment = @alignment ]] $literal'],
  ['get_global', '@name : <result>'],
  ['get_tile_block_id get_num_tile_blocks iota make_token', ': <result>'],

  ['constant', '$literal'],
  ['reshape broadcast pack unpack bitcast int_to_ptr ptr_to_int ptr_to_ptr', conversion()],
  ['permute', conversion('@permutation')],
  ['cat', '%lhs , %rhs dim = @dim : <lhs> , <rhs> -> <result>'],
  ['extract', conversion('[ %index* ]')],
  ['select', '%cond , %val_if_true , %val_if_false : <cond> , <val_if_true,val_if_false,result>'],
  ['reduce', `%operands* dim = @dim ${combining}`],
  ['scan', `%operands* dim = @dim reverse = @reverse ${combining}`],
  ['offset', '%ptr , %offset : <ptr> , <offset> -> <result>'],

  ['for', '@unsignedCmp? $counter in ( %lowerBound to %upperBound , step %step ) : <lowerBound,upperBound,step> $carried',
    '%lowerBound %upperBound %step %initValues*'],
  ['loop', '$loop', '%initValues*'],
  ['if', '%condition $branches'],
  ['continue break yield return', '[[ %operands* : <operands*> ]]'],
  ['assert', '%condition , @message : <condition>'],

  ['load_ptr_tko', `${ordered} %pointers [[ , %mask ]] [[ , %paddingValue ]] ${token} : <pointers> [[ , <mask> ]] [[ , <paddingValue> ]] ${loaded}`],
  ['store_ptr_tko', `${ordered} %pointers , %value [[ , %mask ]] ${token} : <pointers> , <value> [[ , <mask> ]] -> <result_token>`],
  ['atomic_rmw_tko', `${ordered} %pointers , @mode , %value [[ , %mask ]] ${token} : <pointers> , <value> [[ , <mask> ]] ${loaded}`],
  ['atomic_cas_tko', `${ordered} %pointers , %cmp , %value [[ , %mask ]] ${token} : <pointers> , <cmp,value> [[ , <mask> ]] ${loaded}`],
  ['join_tokens', '%tokens* : <tokens,result>'],
  ['alloca', 'num_elem = @num_elem , alignment = @alignment @global? : <result>'],

  ['make_tensor_view', '%base , $tensor', '%base %dynamicShape* %dynamicStrides*'],
  ['make_partition_view make_strided_view make_gather_scatter_view', '%tensor_view : <result>'],
  ['load_view_tko', `${ordered} %view [ %index* ] ${token} : <view> [[ , <index*> ]] ${loaded}`],
  ['store_view_tko', `${ordered} %value , %view [ %index* ] ${token} : <value> , <view> [[ , <index*> ]] -> <result_token>`],
  ['atomic_red_view_tko', `${ordered} %view [ %index* ] , @mode , %value ${token} : <value> , <view> [[ , <index*> ]] -> <result_token>`],
  ['get_tensor_shape get_index_space_shape', '%source : <source> [[ -> <result> ]]'],

  ['addf subf mulf divf', binary(rounded)],
  ['remf pow atan2 mulhii andi ori xori', binary()],
  ['minf maxf', binary('@flush_to_zero? @propagate_nan?')],
  ['negf absf ceil floor log log2 sin cos tan sinh cosh absi', unary()],
  ['exp tanh', unary('@rounding_mode?')],
  ['exp2 rsqrt', unary('@flush_to_zero?')],
  ['sqrt', unary(rounded)],
  ['fma', `%lhs , %rhs , %acc ${rounded} : <lhs,rhs,acc,result>`],
  ['cmpf', '@comparison_predicate @comparison_ordering %lhs , %rhs : <lhs,rhs> -> <result>'],
  ['mmaf', '%lhs , %rhs , %acc @fast_acc? : <lhs> , <rhs> , <acc,result>'],
  ['mmaf_scaled', '%lhs , %rhs , %acc , %lhs_scale , %rhs_scale : <lhs> , <rhs> , <acc,result> , <lhs_scale> , <rhs_scale>'],

  ['addi subi muli shli', binary('@overflow?')],
  ['divi', binary('@signedness @rounding_mode?')],
  ['remi mini maxi shri', binary('@signedness')],
  ['negi', unary('@overflow?')],
  ['cmpi', '@comparison_predicate %lhs , %rhs , @signedness : <lhs,rhs> -> <result>'],
  ['mmai', '%lhs , %rhs , %acc @signedness_lhs @signedness_rhs : <lhs> , <rhs> , <acc,result>'],

  ['exti', conversion('@signedness')],
  ['trunci', conversion('@overflow?')],
  ['ftof', conversion('@rounding_mode?')],
  ['ftoi itof', conversion('@signedness @rounding_mode?')],

  ['assume', '$predicate , %source : <source,result>'],
  ['print_tko', '@str [[ , %args* ]] [[ token = %token ]] [[ : <args*> ]] -> <result_token>'],
];

export const cudaTileOps: ReadonlyMap<string, OpDefinition> = new Map(
  rows.flatMap(([names, format, roles]) =>
    names.split(' ').map((name) => [name, define(name, format, {}, roles)]),
  ),
);
