; Vector patterns, in loops as the vectorizer writes them.
; Instruction counts are llc 22's, and cycles are llvm-mca's for that code. A loop on which
; llvm-mca is known to be at fault has no cycles here.
;
; RUN: %any_llvm %s > %t.ll
; RUN: %python %root/tests/model/Inputs/check_expected.py %ircost %t.ll

; The extensions join the multiplication, or the loads.
; EXPECT skylake widening_product insns=7 cycles=2.07
; EXPECT neoverse-n1 widening_product insns=6
define void @widening_product(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %from = getelementptr inbounds i8, ptr %b, i64 %i
  %to = getelementptr inbounds i16, ptr %a, i64 %i
  %x = load <8 x i8>, ptr %from, align 1
  %next = getelementptr inbounds i8, ptr %from, i64 64
  %y = load <8 x i8>, ptr %next, align 1
  %wide.x = zext <8 x i8> %x to <8 x i16>
  %wide.y = zext <8 x i8> %y to <8 x i16>
  %product = mul <8 x i16> %wide.x, %wide.y
  store <8 x i16> %product, ptr %to, align 2
  %i.next = add nuw nsw i64 %i, 8
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; One instruction shifts and narrows.
; EXPECT neoverse-n1 narrowing_shift insns=5
define void @narrowing_shift(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %to = getelementptr inbounds i16, ptr %a, i64 %i
  %x = load <4 x i32>, ptr %from, align 4
  %shifted = lshr <4 x i32> %x, <i32 5, i32 5, i32 5, i32 5>
  %narrow = trunc <4 x i32> %shifted to <4 x i16>
  store <4 x i16> %narrow, ptr %to, align 2
  %i.next = add nuw nsw i64 %i, 4
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; One load takes records apart.
; EXPECT neoverse-n1 fields insns=5
define void @fields(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %from = getelementptr inbounds [3 x i8], ptr %b, i64 %i
  %to = getelementptr inbounds i8, ptr %a, i64 %i
  %all = load <24 x i8>, ptr %from, align 1
  %red = shufflevector <24 x i8> %all, <24 x i8> poison, <8 x i32> <i32 0, i32 3, i32 6, i32 9, i32 12, i32 15, i32 18, i32 21>
  %green = shufflevector <24 x i8> %all, <24 x i8> poison, <8 x i32> <i32 1, i32 4, i32 7, i32 10, i32 13, i32 16, i32 19, i32 22>
  %sum = add <8 x i8> %red, %green
  store <8 x i8> %sum, ptr %to, align 1
  %i.next = add nuw nsw i64 %i, 8
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; One store puts them together.
; EXPECT neoverse-n1 interleave insns=5
define void @interleave(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %from = getelementptr inbounds float, ptr %b, i64 %i
  %to = getelementptr inbounds [2 x float], ptr %a, i64 %i
  %x = load <4 x float>, ptr %from, align 4
  %y = fneg <4 x float> %x
  %both = shufflevector <4 x float> %x, <4 x float> %y, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x float> %both, ptr %to, align 4
  %i.next = add nuw nsw i64 %i, 4
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A shuffle by its kind.
; EXPECT skylake reverse insns=7 cycles=1.55
; EXPECT neoverse-n1 reverse insns=8
define void @reverse(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load <4 x i32>, ptr %from, align 4
  %z = load <4 x i32>, ptr %to, align 4
  %y = add <4 x i32> %x, %z
  %turned = shufflevector <4 x i32> %y, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  store <4 x i32> %turned, ptr %to, align 4
  %i.next = add nuw nsw i64 %i, 4
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A vector of two registers.
; EXPECT skylake long_copy insns=7 cycles=2.05
define void @long_copy(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load <16 x i32>, ptr %from, align 4
  store <16 x i32> %x, ptr %to, align 4
  %i.next = add nuw nsw i64 %i, 16
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Without leave to reassociate, a reduction is a chain through every lane.
; EXPECT skylake ordered insns=12 cycles=16.07 bound=chain
; EXPECT neoverse-n1 ordered insns=11 cycles=8.05 bound=chain
define float @ordered(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi float [0.0, %entry], [%sum.next, %loop]
  %at = getelementptr inbounds float, ptr %a, i64 %i
  %x = load <4 x float>, ptr %at, align 4
  %y = fmul <4 x float> %x, %x
  %sum.next = call float @llvm.vector.reduce.fadd.v4f32(float %sum, <4 x float> %y)
  %i.next = add nuw nsw i64 %i, 4
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %sum.next
}

declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)

; Two loads, a vpsadbw and a vpaddd.
; EXPECT skylake distances insns=7
define i32 @distances(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %sum = phi <8 x i32> [zeroinitializer, %entry], [%sum.next, %loop]
  %first = getelementptr inbounds i8, ptr %a, i64 %i
  %second = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load <8 x i8>, ptr %first, align 1
  %y = load <8 x i8>, ptr %second, align 1
  %wide.x = zext <8 x i8> %x to <8 x i32>
  %wide.y = zext <8 x i8> %y to <8 x i32>
  %gap = sub nsw <8 x i32> %wide.x, %wide.y
  %size = call <8 x i32> @llvm.abs.v8i32(<8 x i32> %gap, i1 true)
  %sum.next = add <8 x i32> %size, %sum
  %i.next = add nuw nsw i64 %i, 8
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %sum.next)
  ret i32 %total
}

declare <8 x i32> @llvm.abs.v8i32(<8 x i32>, i1)
declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>)
