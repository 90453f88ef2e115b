; Which bound holds a loop.
; Instruction counts are llc 22's, and cycles are llvm-mca's for that code. A loop on which
; llvm-mca is known to be at fault has no cycles here.
;
; RUN: %any_llvm %s > %t.ll
; RUN: %python %root/tests/model/Inputs/check_expected.py %ircost %t.ll

; Each sum waits for the one before.
; EXPECT skylake float_sum insns=4 cycles=4.04 bound=chain
; EXPECT znver3 float_sum insns=4 cycles=3.05 bound=chain
define float @float_sum(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi float [0.0, %entry], [%sum.next, %loop]
  %at = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %at
  %sum.next = fadd float %sum, %x
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %sum.next
}

; A chain of loads.
; EXPECT skylake walk insns=3 cycles=5.01 bound=chain
; EXPECT neoverse-n1 walk insns=3 cycles=4.01 bound=chain
define ptr @walk(ptr %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %node = phi ptr [%first, %entry], [%node.next, %loop]
  %node.next = load ptr, ptr %node
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %node.next
}

; The divisions do not wait for each other, only for the divider.
; EXPECT skylake divide insns=6 cycles=4.09 bound=port
; EXPECT znver3 divide insns=6 cycles=5.10 bound=port
define void @divide(ptr %a, double %k, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %at = getelementptr inbounds double, ptr %a, i64 %i
  %x = load double, ptr %at
  %y = fdiv double %x, %k
  store double %y, ptr %at
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Two values change places, so the chain takes two iterations to come round.
; EXPECT neoverse-n1 alternate cycles=9.53 bound=chain
define double @alternate(double %k, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %x = phi double [1.0, %entry], [%y, %loop]
  %y = phi double [2.0, %entry], [%product, %loop]
  %product = fdiv double %x, %k
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret double %product
}

; In order, a store waits for its data and holds up the next load.
; EXPECT sifive-u74 square insns=5 cycles=11.01 bound=schedule
define void @square(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %at = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %at
  %y = fmul float %x, %x
  store float %y, ptr %at
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The remainder waits for the last one, its divisor, and not only for the one before that.
; EXPECT neoverse-n1 common_divisor cycles=14.03 bound=chain
define i32 @common_divisor(i32 %first, i32 %second) {
entry:
  br label %loop
loop:
  %b = phi i32 [%second, %entry], [%rest, %loop]
  %a = phi i32 [%first, %entry], [%b, %loop]
  %rest = srem i32 %a, %b
  %done = icmp eq i32 %rest, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %b
}
