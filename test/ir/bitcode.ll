; Each kind of record that the bitcode reader knows.
%pair = type { i32, <2 x half> }

@text = private unnamed_addr constant [4 x i8] c"a\22b\00", align 1
@bytes = internal constant [3 x i8] c"\01\00\FF"
@table = addrspace(1) global [3 x double] [double 1.5, double -0.0, double 0x7FF8000000000001], align 16
@mixed = weak_odr hidden addrspace(4) externally_initialized global <{ %pair, ptr, i128, bfloat }> <{ %pair { i32 -7, <2 x half> <half 0xH3C00, half poison> }, ptr addrspacecast (ptr addrspace(1) getelementptr inbounds nuw (i8, ptr addrspace(1) @table, i64 8) to ptr), i128 -170141183460469231731687303715884105727, bfloat 0xR3F80 }>
@quad = global fp128 0xL00000000000000014000000000000000
@sum = global i64 add (i64 ptrtoint (ptr @bytes to i64), i64 -9223372036854775808)
@shared = external addrspace(3) global [0 x float]
@other = alias i32 (i32, i32), ptr @integers

define range(i32 -5, 100) i32 @integers(i32 noundef signext %a, i32 %0) convergent memory(none) "key"="value" "bare" {
  %2 = add nuw nsw i32 %a, %0
  %3 = sdiv exact i32 %2, -3
  %"a name" = or disjoint i32 %3, 1
  %4 = trunc nuw i32 %"a name" to i8
  %5 = zext nneg i8 %4 to i32
  %6 = icmp samesign ule i32 %5, %a
  %7 = select i1 %6, i32 %5, i32 undef
  %8 = freeze i32 %7
  %9 = srem i32 %8, %a
  %10 = ashr i32 %9, 3
  %11 = tail call i32 asm sideeffect "mov.b32 $0, $1;", "=r,r"(i32 %10) nounwind
  ret i32 %11
}

define internal fastcc <2 x float> @floats(<2 x float> nofpclass(nan) %v, double %d) {
  %a = fadd fast <2 x float> %v, <float 1.0, float 2.5>
  %b = frem nnan contract <2 x float> %a, zeroinitializer
  %c = fneg nsz <2 x float> %b
  %e = fptrunc double %d to float
  %f = insertelement <2 x float> %c, float %e, i8 1
  %g = shufflevector <2 x float> %f, <2 x float> poison, <2 x i32> <i32 1, i32 poison>
  %h = fcmp ninf uno <2 x float> %g, %v
  %i = select reassoc <2 x i1> %h, <2 x float> %g, <2 x float> %a
  %j = extractelement <2 x float> %i, i32 0
  %k = call afn float @llvm.sqrt.f32(float %j)
  %l = fcmp ueq float %k, 0.0
  ret <2 x float> %i
}

define ptx_kernel void @memory(ptr noalias captures(none) align 8 %p, ptr byval(%pair) %q, ptr captures(address, ret: address, provenance) dereferenceable(8) initializes((0, 4)) %r) memory(read, argmem: readwrite) {
  %slot = alloca %pair, align 8
  %many = alloca i16, i32 7, align 2, addrspace(5)
  %field = getelementptr inbounds %pair, ptr %slot, i64 0, i32 1
  %whole = load volatile %pair, ptr %q, align 4
  %part = extractvalue %pair %whole, 0
  %changed = insertvalue %pair %whole, i32 3, 0
  store %pair %changed, ptr %slot, align 8
  store atomic i32 %part, ptr %p syncscope("block") release, align 4
  %seen = load atomic i32, ptr %p acquire, align 4
  %old = atomicrmw volatile umax ptr %p, i32 %seen syncscope("device") monotonic, align 4
  %swap = cmpxchg weak ptr %p, i32 %old, i32 1 acq_rel monotonic, align 4
  fence syncscope("singlethread") seq_cst
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %r, ptr %slot, i64 8, i1 false)
  %count = call i32 (ptr, ...) @print(ptr @text, i32 %old, double 2.0)
  ret void
}

define i32 @control(i32 %n) {
entry:
  br label %head
after:
  %early = mul i32 %next, %next
  ret i32 %early
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ], [ 5, %head ], [ 5, %head ]
  %next = add i32 %i, 1
  switch i32 %i, label %latch [ i32 1, label %head  i32 -2, label %head  i32 9, label %never ]
latch:
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %after, !llvm.loop !0
never:
  unreachable
}

declare extern_weak i32 @print(ptr, ...)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}
