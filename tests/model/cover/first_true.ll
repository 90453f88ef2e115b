; Without predicates, the first true lane is found by a reduction. llc 22 emits 12 instructions.
; REQUIRES: llvm-22
; RUN: %ircost cost --strict --cpu neoverse-n1 --format json %s | %python %S/../Inputs/near.py 12 48
define i64 @f(ptr %p, <4 x i32> %b) nounwind {
  %a = load <4 x i32>, ptr %p
  %m = icmp eq <4 x i32> %a, %b
  %r = call i64 @llvm.experimental.cttz.elts.i64.v4i1(<4 x i1> %m, i1 false)
  ret i64 %r
}
