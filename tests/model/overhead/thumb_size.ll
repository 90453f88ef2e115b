; Small functions whose size on Thumb-2 turns on one mechanism, beside llc's own answer.
; REQUIRES: llvm-22
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %python %S/../Inputs/same_size.py %ircost %s
declare void @six(i32, i32, i32, i32, i32, i32)
declare void @use(ptr)
declare i32 @count()
declare double @weigh(double)
declare void @keep(double, double)

; Two words of the stack go in one instruction.
; SAME cortex-m4 stacked_arguments
define void @stacked_arguments(i32 %a, i32 %b, i32 %c, i32 %d) nounwind optsize {
  call void @six(i32 %a, i32 %b, i32 %c, i32 %d, i32 %a, i32 %b)
  ret void
}

; SAME cortex-m4 stacked_parameters
define i32 @stacked_parameters(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f) nounwind optsize {
  %r = mul i32 %e, %f
  ret i32 %r
}

; The add is conditional, and nothing is moved.
; SAME cortex-m4 neutral_arm
define i32 @neutral_arm(i32 %sum, i32 %x, i32 %y) nounwind optsize {
  %less = icmp slt i32 %x, %y
  %more = select i1 %less, i32 %y, i32 0
  %r = add i32 %sum, %more
  ret i32 %r
}

; SAME cortex-m4 computed_arm
define i32 @computed_arm(i32 %x, i32 %y) nounwind optsize {
  %less = icmp slt i32 %x, %y
  %sum = add i32 %x, %y
  %r = select i1 %less, i32 %sum, i32 %x
  ret i32 %r
}

; SAME cortex-m4,neoverse-n1 against_zero
define void @against_zero(float %x, ptr %p) nounwind optsize {
entry:
  %low = fcmp olt float %x, 0.0
  br i1 %low, label %yes, label %end
yes:
  tail call void @use(ptr %p)
  ret void
end:
  ret void
}

; SAME cortex-m4 shared_rotation
define i32 @shared_rotation(i32 %x, i32 %y, i32 %z) nounwind optsize {
  %turned = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 7)
  %a = xor i32 %turned, %y
  %b = add i32 %turned, %z
  %r = mul i32 %a, %b
  ret i32 %r
}

; SAME cortex-m4,neoverse-n1 doubled
define float @doubled(float %x) nounwind optsize {
  %r = fmul float %x, 2.0
  ret float %r
}

; A double that only routines compute on stays in float registers between calls.
; SAME cortex-m4 kept_double
define void @kept_double(double %x) nounwind optsize {
  %y = call double @weigh(double %x)
  call void @keep(double %y, double %x)
  ret void
}

; SAME cortex-m4 stored_double
define void @stored_double(ptr %p) nounwind optsize {
  store double 0.0, ptr %p
  ret void
}

; The amount cannot reach the other word, so nothing is selected.
; SAME cortex-m4 short_shift
define i32 @short_shift(i64 %x, i32 %n) nounwind optsize {
  %few = and i32 %n, 7
  %amount = zext i32 %few to i64
  %wide = shl i64 %x, %amount
  %r = trunc i64 %wide to i32
  ret i32 %r
}

; SAME cortex-m4 copied_by_lists
define void @copied_by_lists(ptr %p, ptr %q) nounwind optsize {
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %p, ptr align 4 %q, i32 40, i1 false)
  ret void
}

; With all of r0 to r3 named, there is nothing to save.
; SAME cortex-m4 four_named
define void @four_named(i32 %a, i32 %b, i32 %c, i32 %d, ...) nounwind optsize {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  call void @use(ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

; The early way out has no frame, so the other pops lr and falls into its bx.
; SAME cortex-m4 shared_exit
define void @shared_exit(ptr %p) nounwind optsize {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %end, label %work
work:
  call void @use(ptr %p)
  call void @use(ptr null)
  fence seq_cst
  br label %end
end:
  ret void
}

; The branch tests x > 255, whose constant fits a short cmp.
; SAME cortex-m4 turned_round
define void @turned_round(ptr %p, i32 %x) nounwind optsize {
entry:
  %small = icmp ult i32 %x, 256
  br i1 %small, label %yes, label %end
yes:
  call void @use(ptr %p)
  br label %end
end:
  call void @use(ptr null)
  ret void
}

; The pool follows the code, at the next word.
; SAME cortex-m4 pooled
define void @pooled(ptr %p, float %x) nounwind optsize {
  %a = fmul float %x, 0x3FB99999A0000000
  store float %a, ptr %p
  ret void
}

; The sum of the structure and the index is made once.
; SAME cortex-m4,neoverse-n1,sifive-u74 parallel_arrays
define void @parallel_arrays(ptr %s, i32 signext %i, i32 %x) nounwind optsize {
  %first = getelementptr inbounds i8, ptr %s, i32 40
  %a = getelementptr inbounds i32, ptr %first, i32 %i
  store i32 %x, ptr %a
  %second = getelementptr inbounds i8, ptr %s, i32 80
  %b = getelementptr inbounds i32, ptr %second, i32 %i
  store i32 %x, ptr %b
  %third = getelementptr inbounds i8, ptr %s, i32 120
  %c = getelementptr inbounds i32, ptr %third, i32 %i
  store i32 %x, ptr %c
  ret void
}

; SAME cortex-m4 far_fields
define void @far_fields(ptr %s, i32 %x) nounwind optsize {
  %first = getelementptr inbounds i8, ptr %s, i32 18364
  store i32 %x, ptr %first
  %second = getelementptr inbounds i8, ptr %s, i32 18372
  store i32 %x, ptr %second
  ret void
}

; The labels are compared as 65527 and 65529.
; SAME cortex-m4 narrow_labels
define void @narrow_labels(i16 zeroext %tag) nounwind optsize {
entry:
  switch i16 %tag, label %end [ i16 -9, label %one
                                i16 -7, label %one ]
one:
  call void @use(ptr null)
  br label %end
end:
  call void @use(ptr null)
  ret void
}

; SAME cortex-m4 equal_halves
define void @equal_halves(ptr %p) nounwind optsize {
  store i64 -9187201950435737472, ptr %p
  ret void
}

; The result takes the register of the arm that is not computed.
; SAME cortex-m4 negated_if
define i32 @negated_if(ptr %p) nounwind optsize {
  %x = call i32 @count()
  %sign = load i32, ptr %p
  %minus = icmp eq i32 %sign, 1
  %negated = sub i32 0, %x
  %r = select i1 %minus, i32 %negated, i32 %x
  ret i32 %r
}

; SAME znver3 sized_at_run_time
define void @sized_at_run_time(i32 %n) nounwind optsize {
  %array = alloca i8, i32 %n
  call void @use(ptr %array)
  ret void
}
