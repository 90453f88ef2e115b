; Small functions whose size turns on one mechanism, beside llc's own answer.
; REQUIRES: llvm-22
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %python %S/../Inputs/same_size.py %ircost %s
@table = external global [4 x ptr]
@text = internal constant [2 x i8] c"a\00"
declare void @use(ptr)
declare ptr @make()
declare void @join(ptr, ptr)
declare void @fill(ptr sret([9 x i64]))
declare void @fail(i32) noreturn nounwind
declare { ptr, i32 } @both(ptr)

; Comparisons take in a load or a mask, whatever uses them.
; SAME znver3 compared_in_memory
define zeroext i1 @compared_in_memory(ptr %p, i64 %x) nounwind {
  %y = load i64, ptr %p
  %same = icmp eq i64 %x, %y
  ret i1 %same
}

; SAME znver3 stored_before_comparing
define zeroext i1 @stored_before_comparing(ptr %p, ptr %q, i64 %x) nounwind {
  %y = load i64, ptr %p
  store i64 %x, ptr %q
  %same = icmp eq i64 %x, %y
  ret i1 %same
}

; SAME znver3,neoverse-n1 masked
define i32 @masked(i32 %a, i32 %b) nounwind {
  %both = and i32 %a, %b
  %any = icmp ne i32 %both, 0
  %r = zext i1 %any to i32
  ret i32 %r
}

; SAME znver3 compared_twice
define void @compared_twice(ptr %p, i64 %a, i64 %b) nounwind {
entry:
  %less = icmp ult i64 %a, %b
  br i1 %less, label %end, label %next
next:
  %more = icmp ugt i64 %a, %b
  br i1 %more, label %end, label %same
same:
  store i64 %a, ptr %p
  br label %end
end:
  ret void
}

; SAME znver3,neoverse-n1 cheap_conditions
define void @cheap_conditions(ptr %p, i64 %a, i64 %b, i64 %c) nounwind {
entry:
  %one = icmp slt i64 %a, %b
  %two = icmp ult i64 %b, %c
  %either = or i1 %one, %two
  br i1 %either, label %end, label %store
store:
  store i64 %a, ptr %p
  br label %end
end:
  ret void
}

; SAME znver3,neoverse-n1,sifive-u74 three_or_four
define i32 @three_or_four(i64 %a, i64 %b) nounwind {
  %less = icmp slt i64 %a, %b
  %r = select i1 %less, i32 4, i32 3
  ret i32 %r
}

; SAME znver3,neoverse-n1,sifive-u74,cortex-m4 loaded_bool
define zeroext i1 @loaded_bool(ptr %p) nounwind {
  %byte = load i8, ptr %p, !range !1, !noundef !2
  %r = trunc nuw i8 %byte to i1
  ret i1 %r
}

; SAME znver3,neoverse-n1,sifive-u74,cortex-m4 stepped_in_memory
define void @stepped_in_memory(ptr %p) nounwind {
  %old = load ptr, ptr %p
  %new = getelementptr i8, ptr %old, i64 8
  store ptr %new, ptr %p
  ret void
}

; Calls, and which of them are jumps.
; SAME znver3,neoverse-n1 virtual_call
define void @virtual_call(ptr %p) nounwind {
  %table = load ptr, ptr %p
  %slot = getelementptr i8, ptr %table, i32 16
  %callee = load ptr, ptr %slot
  call void %callee(ptr %p)
  ret void
}

; SAME znver3,neoverse-n1,sifive-u74 first_of_two
define ptr @first_of_two(ptr %p) nounwind {
  %two = tail call { ptr, i32 } @both(ptr %p)
  %first = extractvalue { ptr, i32 } %two, 0
  ret ptr %first
}

; SAME neoverse-n1,sifive-u74,cortex-m4 passes_its_buffer
define void @passes_its_buffer(ptr sret([9 x i64]) %p) nounwind {
  tail call void @fill(ptr sret([9 x i64]) %p)
  ret void
}

; SAME znver3,neoverse-n1,sifive-u74 cast_argument
define void @cast_argument(ptr %unused, i64 %bits) nounwind {
  %p = inttoptr i64 %bits to ptr
  tail call void @use(ptr %p)
  ret void
}

; SAME znver3,neoverse-n1,sifive-u74 two_results
define { i64, i64 } @two_results(i64 %a, i64 %b) nounwind {
  %one = insertvalue { i64, i64 } poison, i64 %a, 0
  %two = insertvalue { i64, i64 } %one, i64 %b, 1
  ret { i64, i64 } %two
}

; Frames. %a and %b outlive different calls, but meet between them.
; SAME znver3,neoverse-n1,sifive-u74 saved_in_turn
define ptr @saved_in_turn(ptr %a) nounwind {
  %b = call ptr @make()
  call void @join(ptr %b, ptr %a)
  ret ptr %b
}

; SAME znver3,cortex-m4 never_returns
define void @never_returns() nounwind {
  call void @fail(i32 1)
  unreachable
}

; SAME neoverse-n1,sifive-u74,cortex-m4 leaf_with_local
define void @leaf_with_local(i32 %x) nounwind {
  %local = alloca i32
  store volatile i32 %x, ptr %local
  ret void
}

; Symbols, offsets and words.
; SAME znver3,neoverse-n1,sifive-u74 offset_from_got
define ptr @offset_from_got() nounwind {
  ret ptr getelementptr (i8, ptr @table, i64 16)
}

; SAME sifive-u74 far_zero
define void @far_zero(ptr %p) nounwind {
  %field = getelementptr i8, ptr %p, i64 1272
  store i32 0, ptr %field
  ret void
}

; SAME cortex-m4 high_word
define i32 @high_word(i64 %a) nounwind {
  %mixed = xor i64 %a, 4294967296
  %high = lshr i64 %mixed, 32
  %r = trunc i64 %high to i32
  ret i32 %r
}

; SAME cortex-m4 flipped_byte
define void @flipped_byte(ptr %p) nounwind {
  %old = load i8, ptr %p
  %new = xor i8 %old, -128
  store i8 %new, ptr %p
  ret void
}

; A null that the branch has found is the result already.
; SAME sifive-u74 null_or_field
define ptr @null_or_field(ptr %p) nounwind {
entry:
  %q = load ptr, ptr %p
  %null = icmp eq ptr %q, null
  br i1 %null, label %end, label %read
read:
  %field = load ptr, ptr %q
  br label %end
end:
  %r = phi ptr [ null, %entry ], [ %field, %read ]
  ret ptr %r
}

; Two failures that are alike are one.
; SAME znver3,neoverse-n1 same_failure
define void @same_failure(ptr %p, i64 %a, i64 %b) nounwind {
entry:
  %no_a = icmp eq i64 %a, 0
  br i1 %no_a, label %first, label %next
first:
  call void @use(ptr @text)
  unreachable
next:
  store volatile i64 %a, ptr %p
  %no_b = icmp eq i64 %b, 0
  br i1 %no_b, label %second, label %end
second:
  call void @use(ptr @text)
  unreachable
end:
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i8 0, i8 2}
!2 = !{}

; SAME znver3 jump_through_memory
define void @jump_through_memory(ptr %p) nounwind {
  %at = getelementptr i8, ptr %p, i64 32
  %next = load ptr, ptr %at
  tail call void %next(ptr %p)
  ret void
}

; SAME znver3,cortex-m4 copied_float
define void @copied_float(ptr %p, ptr %q) nounwind {
  %x = load float, ptr %p
  store float %x, ptr %q
  ret void
}

; SAME znver3,sifive-u74,neoverse-n1 loaded_truth
define void @loaded_truth(ptr %p, ptr %q) nounwind {
entry:
  %byte = load i8, ptr %p, !range !{i8 0, i8 2}
  %set = trunc nuw i8 %byte to i1
  br i1 %set, label %end, label %clear
clear:
  store ptr %p, ptr %q
  br label %end
end:
  store volatile ptr %q, ptr %p
  ret void
}

; 284 is 71 * 4, and 71 takes a multiplication too.
; SAME znver3 long_records
define i32 @long_records(ptr %p, i64 %i) nounwind {
  %at = getelementptr [284 x i8], ptr %p, i64 %i
  %x = load i32, ptr %at
  ret i32 %x
}

; SAME sifive-u74 shifted_as_word
define signext i32 @shifted_as_word(i32 signext %x) nounwind {
  %half = ashr i32 %x, 1
  ret i32 %half
}

; The first store states no alignment, and is not split.
; SAME sifive-u74 repeated_below
define void @repeated_below(ptr %p, i64 %i, i64 %x) nounwind {
entry:
  %at = getelementptr i8, ptr %p, i64 %i
  store i64 %x, ptr %at
  %last = icmp eq i64 %x, 0
  br i1 %last, label %end, label %more
more:
  %again = getelementptr i8, ptr %p, i64 %i
  %next = getelementptr i8, ptr %again, i64 8
  store i64 %x, ptr %next, align 8
  br label %end
end:
  ret void
}

; SAME znver3 either_equal
define void @either_equal(i32 %x, i32 %y, i32 %z, ptr %p) nounwind {
entry:
  %first = icmp eq i32 %x, %z
  %second = icmp eq i32 %y, %z
  %either = or i1 %first, %second
  br i1 %either, label %end, label %more
more:
  store i32 %x, ptr %p
  br label %end
end:
  ret void
}

declare void @eight(i64, i64, i64, i64, i64, i64, i64, i64)

; SAME znver3 pushes_two
define i64 @pushes_two(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f) nounwind {
  call void @eight(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %a, i64 %b)
  ret i64 0
}

; SAME znver3,neoverse-n1,sifive-u74,cortex-m4 high_byte_of_word
define i32 @high_byte_of_word(ptr %p) nounwind {
  %word = load i32, ptr %p
  %byte = lshr i32 %word, 24
  ret i32 %byte
}

; SAME neoverse-n1 times_lane
define <4 x float> @times_lane(<4 x float> %a, <4 x float> %b) nounwind {
  %lane = shufflevector <4 x float> %b, <4 x float> poison, <4 x i32> zeroinitializer
  %product = fmul <4 x float> %a, %lane
  ret <4 x float> %product
}
