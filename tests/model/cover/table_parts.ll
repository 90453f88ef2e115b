; Three rows of one table are reached from one address, so its page and offset are built once.
; REQUIRES: llvm-22
; RUN: %ircost audit --cpu neoverse-n1 --no-llvm-costs --no-loops --format json %s | \
; RUN:   %json 'abs(f["look_up"]["bytes"] - f["look_up"]["true_bytes"]) <= 4'
@table = internal global [3 x [256 x i32]] zeroinitializer

define i32 @look_up(i64 %a, i64 %b, i64 %c) nounwind {
  %at0 = getelementptr i32, ptr @table, i64 %a
  %at1 = getelementptr i32, ptr getelementptr (i8, ptr @table, i64 1024), i64 %b
  %at2 = getelementptr i32, ptr getelementptr (i8, ptr @table, i64 2048), i64 %c
  %x = load i32, ptr %at0
  %y = load i32, ptr %at1
  %z = load i32, ptr %at2
  %xy = xor i32 %x, %y
  %r = xor i32 %xy, %z
  ret i32 %r
}
