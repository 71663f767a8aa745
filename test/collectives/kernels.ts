// Kernels that span ranks, for the tests of this folder.
export const onMesh = (dims: Readonly<Record<string, number>>, parameters: string, body: string): string =>
  `tile.mesh {axis_names = ${JSON.stringify(Object.keys(dims))}, dims = ${JSON.stringify(Object.values(dims))}}
func.func @k(${parameters}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
${body}
  return
}
`;

export const allFive = onMesh(
  { dp: 2, tp: 2 },
  '%A: memref<2xi32>, %G: memref<4xi32>, %S: memref<2xi32>, %T: memref<4xi32>, %B: memref<2xi32>',
  `tile.all_gather %G <- %A {mesh_axis = "tp"}
  tile.reduce_scatter %S <- %G {mesh_axis = "dp", reduction = "max"}
  tile.all_to_all %T <- %G {mesh_axis = "dp"}
  tile.collective_broadcast %B {mesh_axis = "tp", root = 1}
  tile.all_reduce %A {mesh_axis = "dp", reduction = "prod"}`,
);

/** Each trip adds a Fibonacci number and the rank; on odd trips the ranks then sum what they have. */
export const looping = onMesh(
  { dp: 2 },
  '%A: memref<?xi32> {tile.dims = ["n"]}, %n: i32, %trips: index',
  `%rank = tile.rank {mesh_axis = "dp"} : i32
  %one = arith.constant 1 : i32
  %last:2 = scf.for %trip = %c0 to %trips step %c1 iter_args(%a = %one, %b = %one) -> (i32, i32) {
    %amount = arith.addi %a, %rank : i32
    %amounts = tile.broadcast %amount : i32 -> tensor<4xi32>
    %old = tile.load %A[%c0] : tensor<4xi32>
    %new = arith.addi %old, %amounts : tensor<4xi32>
    tile.store %A[%c0], %new
    %parity = arith.andi %trip, %c1 : index
    %odd = arith.cmpi ne, %parity, %c0 : index
    scf.if %odd {
      tile.all_reduce %A {mesh_axis = "dp", reduction = "sum"}
    }
    %c = arith.addi %a, %b : i32
    scf.yield %b, %c : i32, i32
  }
  %mark = tile.broadcast %last#0 : i32 -> tensor<1xi32>
  tile.store %A[%c0], %mark`,
);
