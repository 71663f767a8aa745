define float @flushing(float %x, bfloat %y, double %z) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %quotient = fdiv afn float %x, 3.0
  %root = call float @llvm.sqrt.f32(float %quotient)
  %sine = call afn float @llvm.sin.f32(float %root)
  %floor = call float @llvm.floor.f32(float %sine)
  %square = fmul bfloat %y, %y
  %wide = fpext bfloat %square to float
  %narrow = fptrunc double %z to float
  %fused = call float @llvm.fmuladd.f32(float %floor, float %wide, float %narrow)
  %small = fcmp ult float %fused, 1.0
  %result = select i1 %small, float 0.0, float %fused
  ret float %result
}

define <4 x half> @pairs(<4 x half> %x) {
  %sum = fadd <4 x half> %x, splat (half 1.0)
  %size = call <4 x half> @llvm.fabs.v4f16(<4 x half> %sum)
  ret <4 x half> %size
}
