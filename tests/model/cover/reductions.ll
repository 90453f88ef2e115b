; Loops that add lanes up. Instruction counts are llc 22's, and cycles are llvm-mca's for that code.
; REQUIRES: llvm-22
; RUN: %python %root/tests/model/Inputs/check_expected.py %ircost %s

; A dot product.
; EXPECT neoverse-n1 dot insns=4 cycles=2.04
define <4 x i32> @dot(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi <4 x i32> [zeroinitializer, %entry], [%sum.next, %loop]
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load <16 x i8>, ptr %at, align 1
  %wide = zext <16 x i8> %x to <16 x i32>
  %square = mul <16 x i32> %wide, %wide
  %sum.next = call <4 x i32> @llvm.vector.partial.reduce.add.v4i32.v16i32(<4 x i32> %sum, <16 x i32> %square)
  %i.next = add nuw nsw i64 %i, 16
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret <4 x i32> %sum.next
}

; Of 16-bit lanes it is two multiplications, each of which reads the sum late.
; EXPECT neoverse-v2 short_dot insns=5 cycles=2.06
define <4 x i32> @short_dot(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi <4 x i32> [zeroinitializer, %entry], [%sum.next, %loop]
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load <8 x i16>, ptr %at, align 2
  %wide = sext <8 x i16> %x to <8 x i32>
  %square = mul <8 x i32> %wide, %wide
  %sum.next = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> %sum, <8 x i32> %square)
  %i.next = add nuw nsw i64 %i, 16
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret <4 x i32> %sum.next
}

; Lanes that are not extended are added a register at a time.
; EXPECT neoverse-n1 pieces cycles=4.05
define <4 x i32> @pieces(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi <4 x i32> [zeroinitializer, %entry], [%sum.next, %loop]
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load <8 x i32>, ptr %at, align 4
  %sum.next = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> %sum, <8 x i32> %x)
  %i.next = add nuw nsw i64 %i, 32
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret <4 x i32> %sum.next
}

; One instruction adds the lanes in order.
; EXPECT neoverse-v2 in_order insns=4 cycles=6.04
define float @in_order(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi float [0.0, %entry], [%sum.next, %loop]
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load <4 x float>, ptr %at, align 4
  %sum.next = call float @llvm.vector.reduce.fadd(float %sum, <4 x float> %x)
  %i.next = add nuw nsw i64 %i, 16
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %sum.next
}

; The vectorizer repeats a load for each use, and the back end does it once.
; EXPECT neoverse-n1 repeated insns=4
define <4 x float> @repeated(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi <4 x float> [zeroinitializer, %entry], [%sum.next, %loop]
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load <4 x float>, ptr %at, align 4
  %y = load <4 x float>, ptr %at, align 4
  %sum.next = call <4 x float> @llvm.fmuladd(<4 x float> %x, <4 x float> %y, <4 x float> %sum)
  %i.next = add nuw nsw i64 %i, 16
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret <4 x float> %sum.next
}

declare <4 x i32> @llvm.vector.partial.reduce.add.v4i32.v16i32(<4 x i32>, <16 x i32>)
