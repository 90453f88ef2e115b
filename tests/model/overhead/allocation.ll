; Moves and forms that follow from the choice of registers. Each size is the same as llc's.
; REQUIRES: llvm-22
; DEFINE: %{audit} = %ircost audit --no-llvm-costs --no-loops --format json %s
; DEFINE: %{same} = 'all(each["bytes"] == each["true_bytes"] for each in f.values())'
; RUN: %{audit} --cpu znver3 | %json 'len(f) == 9' %{same}
; RUN: %{audit} --cpu sifive-u74 | %json 'len(f) == 9' %{same}
; RUN: %{audit} --cpu neoverse-n1 --function '^[^_]' | %json 'len(f) == 8' %{same}
; RUN: %{audit} --cpu cortex-m4 --function '^[^_]' | %json 'len(f) == 8' %{same}
declare void @two(ptr, ptr)
declare void @three(i32, i32, i32)
declare void @make(ptr sret([4 x i64]))
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

; The pointer is still wanted when the first argument is loaded.
define void @load_waits(ptr %p) nounwind {
  %a = load ptr, ptr %p
  %at = getelementptr ptr, ptr %p, i32 5
  %b = load ptr, ptr %at
  tail call void @two(ptr %a, ptr %b)
  ret void
}

; Here the load from the lower address goes first, and so nothing waits. Arm's back ends keep
; the order, which the model does not know.
define void @_loads_are_sorted(ptr %p) nounwind {
  %at = getelementptr ptr, ptr %p, i32 5
  %a = load ptr, ptr %at
  %b = load ptr, ptr %p
  tail call void @two(ptr %a, ptr %b)
  ret void
}

; One parameter goes by way of a third register.
define void @parameters_swap(ptr %a, ptr %b) nounwind {
  tail call void @two(ptr %b, ptr %a)
  ret void
}

; Each moves up by one.
define void @parameters_shift(i32 %a, i32 %b) nounwind {
  tail call void @three(i32 7, i32 %a, i32 %b)
  ret void
}

; Both are saved for the second call, and are still in place for the first.
define void @still_there(ptr %a, ptr %b) nounwind {
  call void @two(ptr %a, ptr %b)
  call void @two(ptr %a, ptr %b)
  ret void
}

; The callee's address arrives in the register of an argument.
define void @callee_in_the_way(ptr %f, i32 %a) nounwind {
  tail call void %f(i32 %a)
  ret void
}

define void @hands_buffer_on(ptr sret([4 x i64]) %out) nounwind {
  tail call void @make(ptr sret([4 x i64]) %out)
  ret void
}

define void @clears(ptr %p) nounwind optsize {
  tail call void @llvm.memset.p0.i32(ptr align 4 %p, i8 0, i32 400, i1 false)
  ret void
}

define void @stores_zero(ptr %p) nounwind optsize minsize {
  store i32 0, ptr %p
  ret void
}
