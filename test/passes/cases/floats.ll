; Fast-math happens only as flags allow.
; run: -O2
; run: -O3

; has fadd float %x, 0.0
define float @plus_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

; has ret float %x
define float @plus_zero_nsz(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}

; has fmul float %x, 0.0
define float @times_zero(float %x) {
  %r = fmul float %x, 0.0
  ret float %r
}

; has fdiv float %x, 3.0
; has fmul float %.*, 2.5
define float @divided(float %x) {
  %third = fdiv float %x, 3.0
  %quarter = fdiv float %third, 4.0
  ret float %quarter
}

; 0× fdiv
define float @divided_arcp(float %x) {
  %r = fdiv arcp float %x, 3.0
  ret float %r
}

; 2× fadd
define float @in_order(float %x) {
  %a = fadd float %x, 1.0
  %b = fadd float %a, 2.0
  ret float %b
}

; has fadd reassoc nsz float %x, 3.0
define float @regrouped(float %x) {
  %a = fadd reassoc nsz float %x, 1.0
  %b = fadd reassoc nsz float %a, 2.0
  ret float %b
}

; What stands for both has only the flags of both.
; 1× fmul float
; 0× fmul nnan
define float @merged(float %x, float %y) {
  %a = fmul nnan float %x, %y
  %b = fmul float %y, %x
  %r = fsub float %a, %b
  ret float %r
}

; The GPU may flush it, so it is not folded.
; has fmul
define float @subnormal() {
  %r = fmul float 0x3810000000000000, 0.25
  ret float %r
}

; has ret float 0x3FD3333340000000
define float @rounded() {
  %r = fadd float 0x3FB99999A0000000, 0x3FC99999A0000000
  ret float %r
}
