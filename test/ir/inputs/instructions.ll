source_filename = "größe.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
module asm "// top"

%pair = type { i32, <2 x float> }
%"packed one" = type <{ i8, i64 }>
%hidden = type opaque
$shared = comdat any

@text = private unnamed_addr constant [4 x i8] c"a\0A\22\00", align 1
@pairs = addrspace(1) externally_initialized global [1 x %pair] [%pair { i32 -1, <2 x float> <float 1.5, float 0x7FF8000020000000> }]
@tight = weak_odr hidden global %"packed one" <{ i8 255, i64 u0xFF }>, section "data", comdat($shared), align 8
@second = global ptr getelementptr inbounds (i8, ptr @text, i64 1)
@"0" = external global %hidden
@0 = internal global <4 x half> splat (half 0xH3C00)
@other = alias i8, ptr @text

declare noundef range(i32 0, 8) i32 @lookup(ptr nonnull align 4 captures(none), ...) #0

define linkonce_odr fastcc i32 @arithmetic(i32 signext %a, float %x, <2 x i16> %v) unnamed_addr #0 comdat($shared) align 2 {
  %1 = add nuw nsw i32 %a, -7
  %2 = lshr exact i32 %1, 1
  %3 = or disjoint i32 %2, 1
  %4 = icmp samesign ult i32 %3, 9
  %5 = fneg nnan float %x
  %6 = fmul fast float %5, -0.0
  %7 = fcmp une float %6, 0x3FB99999A0000000
  %8 = select i1 %7, bfloat 0xR3F80, bfloat undef
  %9 = zext nneg i32 %3 to i128
  %10 = shufflevector <2 x i16> %v, <2 x i16> poison, <4 x i32> <i32 0, i32 poison, i32 3, i32 1>
  %11 = extractelement <4 x i16> %10, i32 %a
  %12 = insertelement <2 x i16> zeroinitializer, i16 %11, i64 1
  %"with space" = bitcast <2 x i16> %12 to i32
  %13 = freeze i32 %"with space"
  ret i32 %13
}

define ptx_kernel void @memory(ptr addrspace(1) noalias %p, ptr byval(%pair) align 8 %given, i32 %n) "nvvm.maxntid"="64" {
entry:
  %stack = alloca %pair, i32 %n, align 16
  %field = getelementptr inbounds nuw %pair, ptr %stack, i64 0, i32 1, i32 %n
  %whole = load volatile %pair, ptr %given, align 8, !nontemporal !0
  %first = extractvalue %pair %whole, 0
  %changed = insertvalue %pair %whole, i32 3, 0
  store atomic i32 %first, ptr addrspace(1) %p syncscope("block") release, align 4
  %old = atomicrmw volatile umax ptr addrspace(1) %p, i32 1 monotonic, align 4
  %swap = cmpxchg weak ptr addrspace(1) %p, i32 %old, i32 0 syncscope("device") acq_rel acquire, align 4
  fence seq_cst
  %generic = addrspacecast ptr addrspace(1) %p to ptr
  %found = tail call i32 (ptr, ...) @lookup(ptr nonnull %generic, double 1.0e+100) nounwind
  call void @llvm.assume(i1 true) [ "align"(ptr %generic, i64 16) ]
  %lane = call i32 asm sideeffect "mov.u32 $0, %laneid;\0A", "=r,~{memory}"()
  switch i32 %found, label %end [
    i32 0, label %loop
    i32 1, label %stop
  ]
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !1
stop:
  unreachable
end:
  ret void
}

attributes #0 = { nounwind memory(argmem: read) "target-cpu"="sm_80" "flag" }

!0 = !{i32 1}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
