; Moves, copies and spills. The comments say what llc 22 emits.
; RUN: %any_llvm %s > %t.ll
; RUN: %ircost cost --cpu znver3 --explain --format json %t.ll | %python %S/../Inputs/rules.py | FileCheck %s --check-prefix=X86
; RUN: %ircost cost --cpu sifive-u74 --explain --format json %t.ll | %python %S/../Inputs/rules.py | FileCheck %s --check-prefix=RV
; RUN: %ircost cost --cpu neoverse-n1 --explain --format json %t.ll | %python %S/../Inputs/rules.py | FileCheck %s --check-prefix=ARM
; RUN: %ircost cost --cpu cortex-m4 --explain --format json %t.ll | %python %S/../Inputs/rules.py | FileCheck %s --check-prefix=M4
; RUN: %ircost targets show cortex-m4 | sed -E 's/^habit (high-sum|pair) .*/habit \1 bytes=2/' > %t.target
; RUN: %ircost cost --target-file %t.target --explain --format json %t.ll | %python %S/../Inputs/rules.py | FileCheck %s --check-prefix=RATED
declare void @g()
declare void @two(i32, i32)
declare void @seven(i64, i64, i64, i64, i64, i64, i64)
declare void @any(i32, ...)
declare float @sqrtf(float)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; No fitted rate touches a function without occasions.
; X86-LABEL: @less
; X86: habits:{{$}}
; X86-NEXT: size: 3 instructions, 6 bytes
; M4-LABEL: @less
; M4: size: 5 instructions, 12 bytes
define i1 @less(i32 %a, i32 %b) nounwind {
  %r = icmp slt i32 %a, %b
  ret i1 %r
}

; Two moves to saved registers and two back. Before the tail call, Thumb-2 needs a pop.w.
; X86-LABEL: @swapped
; X86: size: 12 instructions
; M4-LABEL: @swapped
; M4: size: 8 instructions, 22 bytes
define void @swapped(i32 %a, i32 %b) nounwind {
  call void @g()
  tail call void @two(i32 %b, i32 %a)
  ret void
}

; The sum stays in r0 and r1 between the calls, so there are four vmovs between the banks, not six.
; M4-LABEL: @soft
; M4: size: 12 instructions
define double @soft(double %a, double %b, double %c) nounwind {
  %s = fadd double %a, %b
  %r = fmul double %s, %c
  ret double %r
}

; A copy of %x, a vzeroupper, and an xor of eax for the variadic call.
; X86-LABEL: @calls
; X86: habits: argument-pushed variadic-call wide-vector-exit
define void @calls(ptr %p, <8 x i32> %v) nounwind {
  store <8 x i32> %v, ptr %p
  %x = load volatile i64, ptr %p
  call void @seven(i64 %x, i64 %x, i64 0, i64 0, i64 0, i64 0, i64 1)
  call void (i32, ...) @any(i32 1)
  ret void
}

; A stack argument that stays in its place costs nothing...
; X86-LABEL: @forwarded
; X86: size: 1 instructions, 5 bytes
define void @forwarded(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) nounwind {
  tail call void @seven(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g)
  ret void
}

; ...and one that moves is loaded and stored.
; X86-LABEL: @shifted
; X86: overheads: {{.*}}arguments
define void @shifted(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) nounwind {
  tail call void @seven(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %h)
  ret void
}

; X86-LABEL: @spilled
; X86: overheads: {{.*}}spills
; X86: habits: spill-load
define void @spilled(ptr %p) nounwind {
  %wide = load volatile i512, ptr %p
  %f = load volatile float, ptr %p
  call void @g()
  store volatile i512 %wide, ptr %p
  store volatile float %f, ptr %p
  ret void
}

; The old value is copied in each iteration.
; X86-LABEL: @previous
; X86: overheads: copies
; X86: habits: phi-conflict
; M4-LABEL: @previous
; M4: habits: {{.*}}phi-conflict phi-copy
define i32 @previous(ptr %p, i32 %x) nounwind {
entry:
  br label %loop
loop:
  %old = phi i32 [ %x, %entry ], [ %new, %loop ]
  %new = load volatile i32, ptr %p
  %same = icmp eq i32 %new, %old
  br i1 %same, label %end, label %loop
end:
  ret i32 %new
}

; X86-LABEL: @two_exits
; X86: overheads: frame
define void @two_exits(ptr %p, i32 %x) nounwind {
entry:
  call void @g()
  %small = icmp ult i32 %x, 9
  br i1 %small, label %left, label %right
left:
  tail call void @g()
  ret void
right:
  store volatile i32 %x, ptr %p
  ret void
}

; Here the constant is built once, and the 5 in a block of its own.
; RV-LABEL: @constant_twice
; RV: habits: {{.*}}constant-rebuilt{{.*}} return-edge
define i64 @constant_twice(ptr %p, i32 %x) nounwind {
entry:
  store volatile i64 81985529216486895, ptr %p
  %small = icmp ult i32 %x, 9
  br i1 %small, label %again, label %end
again:
  store volatile i64 81985529216486895, ptr %p
  %loaded = load volatile i64, ptr %p
  br label %end
end:
  %r = phi i64 [ 5, %entry ], [ %loaded, %again ]
  ret i64 %r
}

; s2 has no compressed forms.
; RV-LABEL: @saved
; RV: habits: high-narrow-other
define void @saved(ptr %p, i64 %a, i32 %b) nounwind {
  call void @g()
  %x = xor i64 %a, 3
  %y = add i32 %b, 1
  store volatile i64 %x, ptr %p
  store volatile i32 %y, ptr %p
  %z = add i64 %x, %a
  store volatile i64 %z, ptr %p
  ret void
}

; r12 and lr take the long forms.
; M4-LABEL: @crowded
; M4: overheads: {{.*}}encoding
; M4: habits: high-access
define void @crowded(ptr %p, i16 %a, i32 %b, i32 %c) nounwind {
  %d = load volatile i32, ptr %p
  %e = load volatile i32, ptr %p
  %f = load volatile i32, ptr %p
  %g = load volatile i32, ptr %p
  %sum = add i32 %b, %c
  store volatile i16 %a, ptr %p
  store volatile i32 %d, ptr %p
  store volatile i32 %e, ptr %p
  store volatile i32 %f, ptr %p
  store volatile i32 %g, ptr %p
  store volatile i32 %sum, ptr %p
  ret void
}

; An strd, and a str that steps its base.
; M4-LABEL: @joined
; M4: habits: pair
; ARM-LABEL: @joined
; ARM: habits: {{.*}}pair
define ptr @joined(ptr %p, ptr %q, i32 %a, i32 %b) nounwind {
  %second = getelementptr i32, ptr %p, i32 1
  store i32 %a, ptr %p
  store i32 %b, ptr %second
  store i32 %a, ptr %q
  %next = getelementptr i32, ptr %q, i32 1
  ret ptr %next
}

; X86-LABEL: @copy
; X86: call: inline-copy, 2
; X86: size: 3 instructions, 9 bytes
define void @copy(ptr %p, ptr %q) nounwind {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 16, i1 false)
  ret void
}

; X86-LABEL: @foreign
; X86: sum: unknown, 0
define i32 @foreign(i32 %x) nounwind {
  %sum = call i32 @llvm.aarch64.crc32b(i32 %x, i32 %x)
  ret i32 %sum
}

declare i32 @llvm.aarch64.crc32b(i32, i32)

; The parameters fill r0 to r3, so r12 and lr take long forms in each kind of operation.
; M4-LABEL: @every_kind
; M4: habits: high-access high-narrow-access {{.*}}high-other
; RATED-LABEL: @every_kind
; RATED: habits: high-access high-narrow-access high-sum high-other
define void @every_kind(ptr %p, ptr %q, ptr %r, ptr %s) nounwind {
  %word = load volatile i32, ptr %p
  %sum = add i32 %word, 3
  %mixed = xor i32 %sum, %word
  store volatile i32 %mixed, ptr %p
  %byte = load volatile i8, ptr %q
  %next = add i8 %byte, 3
  %both = xor i8 %next, %byte
  store volatile i8 %both, ptr %q
  store volatile ptr %r, ptr %s
  store volatile ptr %p, ptr %q
  ret void
}

; The same on x86, where a narrow operation past the fifth register needs a prefix.
; X86-LABEL: @prefixed
; X86: habits: {{.*}}high-narrow-other
define void @prefixed(ptr %p, ptr %q, ptr %r, ptr %s, i32 %a, i32 %b) nounwind {
  %sum = add i32 %a, %b
  %mixed = xor i32 %sum, %b
  store volatile i32 %mixed, ptr %p
  store volatile ptr %q, ptr %r
  store volatile ptr %s, ptr %r
  ret void
}

; The pointer is still in x0 when the result is loaded, so there is a mov.
; ARM-LABEL: @taken_out
; ARM: overheads: arguments
; ARM: size: 4 instructions
define i32 @taken_out(ptr %p) nounwind {
  %old = load volatile i32, ptr %p
  store volatile i32 0, ptr %p
  ret i32 %old
}

; The zero has a block and a ret of its own.
; X86-LABEL: @early_zero
; X86: habits: {{.*}}return-edge
define i32 @early_zero(ptr %p) nounwind {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %end, label %read
read:
  %x = load i32, ptr %p
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %x, %read ]
  ret i32 %r
}

; The second test is there twice, once after the first store.
; X86-LABEL: @two_tests
; X86: habits: {{.*}}copied-branch
define void @two_tests(ptr %p, i32 %a, i32 %b) nounwind {
entry:
  %first = icmp ult i32 %a, 9
  br i1 %first, label %one, label %between
one:
  store i32 %a, ptr %p
  br label %between
between:
  %second = icmp ult i32 %b, 9
  br i1 %second, label %two, label %end
two:
  store volatile i32 %b, ptr %p
  br label %end
end:
  ret void
}

; The 5 is on an edge that has no block, but the join does not return, so nothing is copied.
; M4-LABEL: @five_or_loaded
; M4: habits:
; M4-NOT: return-edge
; M4-SAME: {{$}}
define void @five_or_loaded(ptr %p, i32 %x) nounwind {
entry:
  %small = icmp ult i32 %x, 9
  br i1 %small, label %read, label %join
read:
  %loaded = load volatile i32, ptr %p
  br label %join
join:
  %r = phi i32 [ 5, %entry ], [ %loaded, %read ]
  call void @two(i32 %r, i32 %r)
  unreachable
}

; Among many pairs, a few are likely to be left apart.
; RATED-LABEL: @many_pairs
; RATED: overheads: combines
define void @many_pairs(ptr %p, i32 %a) nounwind {
  %at0 = getelementptr i32, ptr %p, i32 0
  store i32 %a, ptr %at0
  %at1 = getelementptr i32, ptr %p, i32 1
  store i32 %a, ptr %at1
  %at2 = getelementptr i32, ptr %p, i32 2
  store i32 %a, ptr %at2
  %at3 = getelementptr i32, ptr %p, i32 3
  store i32 %a, ptr %at3
  %at4 = getelementptr i32, ptr %p, i32 4
  store i32 %a, ptr %at4
  %at5 = getelementptr i32, ptr %p, i32 5
  store i32 %a, ptr %at5
  %at6 = getelementptr i32, ptr %p, i32 6
  store i32 %a, ptr %at6
  %at7 = getelementptr i32, ptr %p, i32 7
  store i32 %a, ptr %at7
  %at8 = getelementptr i32, ptr %p, i32 8
  store i32 %a, ptr %at8
  %at9 = getelementptr i32, ptr %p, i32 9
  store i32 %a, ptr %at9
  %at10 = getelementptr i32, ptr %p, i32 10
  store i32 %a, ptr %at10
  %at11 = getelementptr i32, ptr %p, i32 11
  store i32 %a, ptr %at11
  %at12 = getelementptr i32, ptr %p, i32 12
  store i32 %a, ptr %at12
  %at13 = getelementptr i32, ptr %p, i32 13
  store i32 %a, ptr %at13
  %at14 = getelementptr i32, ptr %p, i32 14
  store i32 %a, ptr %at14
  %at15 = getelementptr i32, ptr %p, i32 15
  store i32 %a, ptr %at15
  ret void
}

; The parameters fill r0 to r3, so the 7 takes a mov.w. The cmp is short on any registers.
; M4-LABEL: @late_constant
; M4: habits: {{.*}}high-two-address high-constant
define void @late_constant(ptr %p, ptr %q, ptr %r, i32 %a) nounwind {
  store volatile i32 7, ptr %p
  %word = load volatile i32, ptr %p
  store volatile ptr %q, ptr %r
  %less = icmp slt i32 %word, %a
  %kept = select i1 %less, i32 %a, i32 %word
  store volatile i32 %kept, ptr %p
  store volatile ptr %q, ptr %r
  ret void
}

; An it and a bxlt stand for the first branch, and the loop falls into another return.
; M4-LABEL: @guarded
; M4: habits: {{.*}}conditional-return
define void @guarded(ptr %p, i32 %n) nounwind optsize {
entry:
  %none = icmp slt i32 %n, 1
  br i1 %none, label %end, label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %next, %loop ]
  store volatile i32 %left, ptr %p
  %next = add i32 %left, -1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}

; One multiplication spreads the byte for both stores.
; M4-LABEL: @filled_twice
; M4: size: 6 instructions
define void @filled_twice(ptr %p, ptr %q, i8 %byte) nounwind optsize {
  call void @llvm.memset.p0.i32(ptr %p, i8 %byte, i32 4, i1 false)
  call void @llvm.memset.p0.i32(ptr %q, i8 %byte, i32 4, i1 false)
  ret void
}

; Three shifts and four stores, as without the bswap.
; RV-LABEL: @swapped_by_bytes
; RV: size: 8 instructions
define void @swapped_by_bytes(ptr %p, i32 signext %x) nounwind {
  %swapped = call i32 @llvm.bswap.i32(i32 %x)
  store i32 %swapped, ptr %p, align 1
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare i32 @llvm.bswap.i32(i32)
