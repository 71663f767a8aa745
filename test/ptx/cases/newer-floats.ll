; The spellings of LLVM 23.
target triple = "nvptx64-nvidia-cuda"

@singles = addrspace(1) global [9 x float] [float f0x3FB8AA3B, float 1.000000e-01, float +inf, float -inf, float -qnan, float +nan(0x1), float +snan(0x1), float -0x1.8p3, float 1.401300e-45]
@doubles = addrspace(1) global [3 x double] [double f0x400921FB54442D18, double -inf, double +nan(0x1)]
@halves = addrspace(1) global [3 x half] [half f0x3C01, half 9.997550e-02, half +qnan]

define float @flushed(float %x) flatten denormal_fpenv(float: preservesign) {
  %y = fadd float %x, f0x3DCCCCCD
  ret float %y
}

define float @kept(float %x) nooutline denormal_fpenv(preservesign|ieee, float: ieee) {
  %y = fadd float %x, 1.000000e-01
  ret float %y
}
