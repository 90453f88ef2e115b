; Loops, jumps and tables. The comments say what llc 22 emits.
; RUN: %any_llvm %s > %t.ll
; RUN: %ircost cost --cpu znver3 --explain --format json %t.ll | %python %S/../Inputs/rules.py | FileCheck %s --check-prefix=X86
; RUN: %ircost cost --cpu cortex-m4 --explain --format json %t.ll | %python %S/../Inputs/rules.py | FileCheck %s --check-prefix=M4
declare void @g(i32)
declare void @h(i32, i32)

; The address becomes a pointer that the store steps, set up by an add before the aligned loop.
; M4-LABEL: @fill
; M4: br: falls-through, 0
; M4: at: rewritten, 0
; M4: next: induction, 1
; M4: overheads: constants loop-setup padding
; M4: habits: {{.*}}small-loop-padding
; M4: size: 7 instructions
define void @fill(ptr %p, i32 %n, i32 %k) nounwind optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ %k, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 0, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}

; Both loops are aligned.
; X86-LABEL: @nest
; X86: overheads: padding
; X86: habits: loop-padding outer-loop-padding
define void @nest(ptr %p, ptr %q) nounwind {
entry:
  store volatile i32 1, ptr %p
  br label %outer
outer:
  store volatile i32 2, ptr %p
  br label %inner
inner:
  %x = load volatile i32, ptr %p
  %odd = icmp ult i32 %x, 9
  br i1 %odd, label %left, label %right
left:
  store volatile i32 3, ptr %q
  br label %latch
right:
  store volatile i8 4, ptr %p
  br label %latch
latch:
  %y = load volatile i32, ptr %q
  %again = icmp ult i32 %y, 5
  br i1 %again, label %inner, label %after
after:
  %more = icmp ult i32 %y, 50
  br i1 %more, label %outer, label %end
end:
  ret void
}

; Each arm has a ret of its own, and there is no jump.
; X86-LABEL: @two_ways_out
; X86: overheads: tails
; X86: size: 6 instructions, 12 bytes
define void @two_ways_out(ptr %p, i32 %x) nounwind {
entry:
  %small = icmp ult i32 %x, 9
  br i1 %small, label %left, label %right
left:
  store volatile i32 %x, ptr %p
  br label %end
right:
  store volatile i8 4, ptr %p
  br label %end
end:
  ret void
}

; The branch is a bhi.w.
; M4-LABEL: @far
; M4: overheads: {{.*}}branches
define void @far(ptr %p, ptr %q, i32 %x) nounwind {
entry:
  %small = icmp ult i32 %x, 9
  br i1 %small, label %long, label %end
long:
  %v = load volatile <128 x i32>, ptr %p, align 32
  store volatile <128 x i32> %v, ptr %q, align 32
  br label %end
end:
  store volatile i32 %x, ptr %p
  ret void
}

; A tbb, with its table after it. On x86 the table lies outside the function.
; M4-LABEL: @dispatch
; M4: switch: switch, 3
; M4: overheads: {{.*}}tables
; X86-LABEL: @dispatch
; X86: overheads: tails{{$}}
define void @dispatch(ptr %p, i32 %x) nounwind {
entry:
  switch i32 %x, label %end [ i32 0, label %a
                              i32 1, label %b
                              i32 2, label %c
                              i32 3, label %d ]
a:
  store volatile i32 %x, ptr %p
  br label %end
b:
  store volatile i16 7, ptr %p
  br label %end
c:
  store volatile i8 9, ptr %p
  br label %end
d:
  %unused = load volatile i32, ptr %p
  br label %end
end:
  ret void
}

; The last two calls, with their arguments, are there once.
; X86-LABEL: @common_ends
; X86: overheads: {{.*}}tails
; X86: habits: common-tail
define void @common_ends(i32 %x) nounwind {
entry:
  %small = icmp ult i32 %x, 9
  br i1 %small, label %left, label %right
left:
  call void @g(i32 1)
  call void @g(i32 7)
  call void @h(i32 2, i32 3)
  unreachable
right:
  call void @h(i32 4, i32 5)
  call void @g(i32 7)
  call void @h(i32 2, i32 3)
  unreachable
}
